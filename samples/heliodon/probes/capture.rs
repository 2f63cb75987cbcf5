//! Captures frames through RenderDoc's in-application API.

use std::{path::PathBuf, ptr::null};

use anyhow::{Context, Result};
use renderdoc::{RenderDoc, V110};

pub struct Capture {
    api: Option<RenderDoc<V110>>,
    /// The number of the capture in progress.
    begun: Option<u32>,
}

impl Capture {
    /// Finds RenderDoc if it is in the process already. It never loads it.
    pub fn attach() -> Self {
        Self { api: RenderDoc::new().ok(), begun: None }
    }

    pub fn api(&mut self) -> Result<&mut RenderDoc<V110>> {
        self.api.as_mut().context(
            "RenderDoc is not attached: launch heliodon from RenderDoc, or with `renderdoccmd capture -w`",
        )
    }

    pub fn begin(&mut self) -> Result<()> {
        if self.begun.is_none() {
            self.begun = Some(self.api()?.get_num_captures());
            // Null handles mean the only device, with or without a window.
            self.api()?.start_frame_capture(null(), null());
        }
        Ok(())
    }

    pub fn end(&mut self) -> Result<Option<PathBuf>> {
        let Some(number) = self.begun.take() else { return Ok(None) };
        let api = self.api()?;
        api.end_frame_capture(null(), null());
        let (path, _) = api.get_capture(number).context(
            "RenderDoc wrote no capture: check that its Vulkan layer is registered and its folder writable",
        )?;
        Ok(Some(path))
    }
}

//! The `heliodon` command.

mod bench;
mod check;
mod cli;
mod color;
mod export;
mod file;
mod framing;
mod frozen;
mod insets;
mod metering;
mod names;
mod output;
mod probes;
mod render;
mod scenes;
mod session;
mod settings_file;
mod shaders;
mod show;
mod stage;
mod viewer;

use std::{io::Write, process::ExitCode};

use anyhow::Result;
use clap::Parser;

use cli::Command;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("heliodon=warn"))
        .format(|line, record| match record.level() {
            log::Level::Warn => writeln!(line, "warning: {}", record.args()),
            level => writeln!(line, "{}: {}", level.as_str().to_lowercase(), record.args()),
        })
        .init();
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            error.downcast_ref().map_or(ExitCode::FAILURE, probes::Interrupted::exit_code)
        }
    }
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::View(args) => viewer::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Export { name, out, frames } => {
            let file = output::Pending::create(&out, "glb")?;
            let mut stage = stage::open(&name)?;
            file.spare(stage.sources())?;
            file.finish(&export::glb(&mut *stage, frames)?)
        }
        Command::Graph { run, dot } => {
            let frames = run.shared.frame_count(run.frames, 2, &[])?;
            let mut session = session::Session::open(&run, heliodon::Display::Lit, [])?;
            let mut text = String::new();
            for frame in 0..frames {
                let schedule = session.draw(frame)?.schedule;
                text = if dot { schedule.graphviz() } else { schedule.to_string() };
            }
            session.finish()?;
            Ok(write!(std::io::stdout(), "{text}")?)
        }
        Command::Devices => {
            let devices = heliodon::host::devices()?;
            anyhow::ensure!(
                !devices.is_empty(),
                "no Vulkan device: install a driver, such as mesa-vulkan-drivers"
            );
            for (i, device) in devices.iter().enumerate() {
                let status = device.unusable.as_deref().unwrap_or("usable");
                writeln!(std::io::stdout(), "{i}: {} ({:?}; {status})", device.name, device.kind)?;
            }
            Ok(())
        }
    }
}

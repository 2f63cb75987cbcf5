//! A private X server, with the parts of a window manager and a file manager that the tests need.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use x11rb::{
    CURRENT_TIME, NONE,
    connection::Connection,
    protocol::{
        Event,
        xproto::{
            ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
            SelectionNotifyEvent, WindowClass,
        },
    },
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

/// A process that ends with the test, even one that fails.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Desktop {
    pub display: String,
    x: RustConnection,
    _server: Running,
}

impl Desktop {
    pub fn new() -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -nolisten tcp -terminate -screen 0 1024x768x24".split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Running(xvfb.spawn().expect("the window tests need Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        Self { x: x11rb::connect(Some(&display)).unwrap().0, display, _server: server }
    }

    /// As the close button does.
    pub fn close(&self, window: u32) {
        self.tell(window, "WM_PROTOCOLS", [self.atom("WM_DELETE_WINDOW"), CURRENT_TIME, 0, 0, 0]);
    }

    /// Drags a file onto a window, by the XDND protocol.
    pub fn drop_file(&self, window: u32, path: &Path) {
        let (x, source) = (&self.x, self.x.generate_id().unwrap());
        let root = x.setup().roots[0].root;
        x.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default())
            .unwrap();
        x.set_selection_owner(source, self.atom("XdndSelection"), CURRENT_TIME).unwrap();
        self.tell(window, "XdndEnter", [source, 5 << 24, self.atom("text/uri-list"), NONE, NONE]);
        self.tell(window, "XdndPosition", [source, 0, 0, CURRENT_TIME, self.atom("XdndActionCopy")]);
        let request = loop {
            if let Event::SelectionRequest(request) = x.wait_for_event().unwrap() {
                break request;
            }
        };
        let uris = format!("file://{}\r\n", path.display());
        x.change_property8(PropMode::REPLACE, window, request.property, request.target, uris.as_bytes())
            .unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            requestor: window,
            selection: request.selection,
            target: request.target,
            property: request.property,
            ..Default::default()
        };
        x.send_event(false, window, EventMask::NO_EVENT, answer).unwrap();
        self.tell(window, "XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
    }

    fn tell(&self, window: u32, kind: &str, data: [u32; 5]) {
        let message = ClientMessageEvent::new(32, window, self.atom(kind), data);
        self.x.send_event(false, window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    }

    fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }
}

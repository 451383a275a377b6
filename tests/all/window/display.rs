//! Private display servers, and screenshots of them.

use std::io::{BufRead, BufReader, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, thread};

use ashfx::bytemuck;
use ashfx::glam::UVec2;
use ashfx::image::{RgbaImage, imageops};
use ashfx::window::winit::dpi::{PhysicalPosition, PhysicalSize};
use ashfx::window::winit::event_loop::EventLoop;
use ashfx::window::winit::platform::pump_events::EventLoopExtPumpEvents;
use ashfx::window::winit::platform::x11::EventLoopBuilderExtX11;
use ashfx::window::winit::window::Window;
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

use crate::common::{Rgba8, WHITE, distance, image};

/// Set in the process that a test starts for itself.
const INSIDE: &str = "ASHFX_TEST_DISPLAY";
/// Only a failing test ever waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const WESTON_INI: &str = "[shell]\npanel-position=none\nbackground-color=0xffffffff\nlocking=false\n\
    startup-animation=none\nclose-animation=none\n[input-method]\npath=\n";

#[derive(Clone, Copy, PartialEq)]
pub enum Server {
    X11,
    /// With one and a half pixels to a point.
    DenseX11,
    Wayland,
}

/// A process that ends with this value, or with this thread if that is killed.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let end_with_parent = || {
            // SAFETY: the call takes only numbers.
            unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM) };
            Ok(())
        };
        // SAFETY: the closure makes one system call, which is safe after a fork.
        let child = unsafe { command.pre_exec(end_with_parent) }.spawn();
        Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/setup --tests")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // SAFETY: the id is still our child's, which has not been reaped. A polite end lets it remove its socket.
            unsafe { libc::kill(self.0.id().cast_signed(), libc::SIGTERM) };
            self.0.wait().unwrap();
        }
    }
}

/// Tries until `attempt` succeeds.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(why) => assert!(start.elapsed() < PATIENCE, "{why}"),
        }
        thread::sleep(Duration::from_millis(20));
    }
}

impl Server {
    /// Runs `body` on a new server with a white desktop. winit allows one event loop in a process, so
    /// the calling test is started again in a process of its own.
    pub fn run(self, body: impl FnOnce(Desktop)) {
        if env::var_os(INSIDE).is_some() {
            let events = EventLoop::builder().with_any_thread(true).build().unwrap();
            return body(Desktop { events, screen: Screen(self) });
        }
        let (folder, mut log) = (tempfile::tempdir().unwrap(), tempfile::tempfile().unwrap());
        let mut test = Command::new(env::current_exe().unwrap());
        test.args([thread::current().name().unwrap(), "--exact", "--nocapture"]).env(INSIDE, "1");
        test.stdout(log.try_clone().unwrap()).stderr(log.try_clone().unwrap());
        test.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        test.env("XDG_RUNTIME_DIR", folder.path());
        let _server = match self {
            Self::X11 => start_xvfb(test.env("WINIT_X11_SCALE_FACTOR", "1")),
            Self::DenseX11 => start_xvfb(test.env("WINIT_X11_SCALE_FACTOR", "1.5")),
            Self::Wayland => start_weston(&mut test, folder.path()),
        };

        let (mut test, start) = (Process::start(&mut test), Instant::now());
        while test.0.try_wait().unwrap().is_none() && start.elapsed() < 5 * PATIENCE {
            thread::sleep(Duration::from_millis(20));
        }
        let mut output = String::new();
        log.rewind().and_then(|()| log.read_to_string(&mut output)).unwrap();
        let passed = test.0.try_wait().unwrap().is_some_and(|status| status.success());
        assert!(passed && output.contains(" 1 passed"), "the test failed or hung:\n{output}");
    }
}

fn start_xvfb(test: &mut Command) -> Process {
    let mut xvfb = Command::new("Xvfb");
    // It finds a free display for itself, and prints the number once it is ready.
    xvfb.args("-displayfd 1 -nolisten tcp -noreset -wr -screen 0 640x480x24".split(' '));
    let mut server = Process::start(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()));
    let mut number = String::new();
    BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
    test.env("DISPLAY", format!(":{}", number.trim().parse::<u32>().expect("Xvfb did not start")));
    server
}

fn start_weston(test: &mut Command, folder: &Path) -> Process {
    std::fs::write(folder.join("weston.ini"), WESTON_INI).unwrap();
    let mut weston = Command::new("weston");
    // `--debug` allows screenshots.
    weston.args("--backend=headless-backend.so --use-pixman --debug --idle-time=0".split(' '));
    weston.args(["--width=640", "--height=480", "--socket=wayland"]);
    weston.env("XDG_RUNTIME_DIR", folder).env("XDG_CONFIG_HOME", folder);
    let server = Process::start(weston.stdout(Stdio::null()).stderr(Stdio::null()));
    eventually(|| folder.join("wayland").exists().then_some(()).ok_or("Weston did not start".into()));
    // The recent lavapipe is built without Wayland, so its validation layer runs over the system's driver.
    test.env("WAYLAND_DISPLAY", "wayland").env_remove("VK_DRIVER_FILES");
    server
}

/// A connection to a test's server.
pub struct Desktop {
    pub events: EventLoop<()>,
    pub screen: Screen,
}

#[expect(deprecated, reason = "a test reads best as straight-line code, with no handler")]
impl Desktop {
    pub fn window(&mut self, position: (i32, i32), size: impl Into<UVec2>) -> Arc<Window> {
        let attributes = Window::default_attributes()
            .with_decorations(false)
            .with_position(PhysicalPosition::<i32>::from(position))
            .with_inner_size(PhysicalSize::<u32>::from(size.into().to_array()));
        let window = Arc::new(self.events.create_window(attributes).unwrap());
        self.pump();
        window
    }

    pub fn resize(&mut self, window: &Window, size: UVec2) {
        let size = PhysicalSize::new(size.x, size.y);
        let _ = window.request_inner_size(size);
        self.pump();
        assert_eq!(window.inner_size(), size);
    }

    pub fn pump(&mut self) {
        self.events.pump_events(Some(Duration::ZERO), |_, _| ());
    }
}

#[derive(Clone, Copy)]
pub struct Screen(Server);

impl Screen {
    /// Whether the smallest rectangle around all windows has this size and picture.
    pub fn shows(self, size: UVec2, want: impl Fn(u32, u32) -> Rgba8) -> Result<(), String> {
        let shot = if self.0 == Server::Wayland { weston_screenshot() } else { x11_screenshot() };
        let (mut min, mut end) = (UVec2::MAX, UVec2::ZERO);
        for (y, row) in (0..).zip(bytemuck::cast_slice::<u8, u32>(&shot).chunks(shot.width() as usize)) {
            let covered = |pixel: &u32| *pixel != u32::from_ne_bytes(WHITE);
            if let (Some(left), Some(right)) = (row.iter().position(covered), row.iter().rposition(covered)) {
                (min, end) = (min.min((left as u32, y).into()), end.max((right as u32 + 1, y + 1).into()));
            }
        }
        if end.saturating_sub(min) != size {
            return Err(format!("the screen shows {min} to {end}, not an area of {size}"));
        }
        let shot = imageops::crop_imm(&shot, min.x, min.y, size.x, size.y).to_image();
        match shot.enumerate_pixels().find(|(x, y, pixel)| distance(pixel.0, want(*x, *y)) > 1) {
            Some((x, y, pixel)) => Err(format!("({x}, {y}) shows {:?}, not {:?}", pixel.0, want(x, y))),
            None => Ok(()),
        }
    }

    /// Waits for [`Screen::shows`], since presenting takes its time.
    #[track_caller]
    pub fn expect(self, size: UVec2, want: impl Fn(u32, u32) -> Rgba8) {
        eventually(|| self.shows(size, &want));
    }
}

fn output_of(command: &mut Command) -> Vec<u8> {
    let output =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/setup --tests"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Sends keys, clicks and resizes to the test's X11 server.
pub fn xdotool(arguments: &str) {
    output_of(Command::new("xdotool").args(arguments.split(' ')));
}

/// Does what a window manager does when the close button is clicked.
pub fn ask_to_close(window: &Window) {
    let (connection, id) = (x11rb::connect(None).unwrap().0, u64::from(window.id()) as u32);
    let atom = |name: &[u8]| connection.intern_atom(false, name).unwrap().reply().unwrap().atom;
    let message =
        ClientMessageEvent::new(32, id, atom(b"WM_PROTOCOLS"), [atom(b"WM_DELETE_WINDOW"), 0, 0, 0, 0]);
    connection.send_event(false, id, EventMask::NO_EVENT, message).unwrap().check().unwrap();
}

fn x11_screenshot() -> RgbaImage {
    let dump = output_of(Command::new("xwd").args(["-root", "-silent"]));
    let field = |index: usize| u32::from_be_bytes(dump[4 * index..][..4].try_into().unwrap());
    let (size, byte_order, bits, stride) = ((field(4), field(5)), field(7), field(11), field(12));
    assert_eq!((byte_order, bits), (0, 32), "only BGRX dumps are understood");
    let pixels = &dump[dump.len() - (stride * size.1) as usize..];
    image(size, |x, y| {
        let at = (y * stride + 4 * x) as usize;
        [pixels[at + 2], pixels[at + 1], pixels[at], 255]
    })
}

fn weston_screenshot() -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    output_of(Command::new("weston-screenshooter").current_dir(&folder).env_remove("XDG_PICTURES_DIR"));
    let file = std::fs::read_dir(&folder).unwrap().next().expect("a screenshot").unwrap();
    ashfx::load_image(file.path()).unwrap()
}

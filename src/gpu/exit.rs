//! Lets a process exit while a renderer is alive.
//!
//! `exit` tears down the driver and the shader compiler without stopping other threads, and a worker that is inside
//! either then crashes. So the workers are stopped first. Windows ends all other threads by itself.

use std::ffi::c_int;

use crate::parallel::stop_workers;

// SAFETY: this is its signature in C, and it only stores the pointer.
unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

extern "C" fn handler() {
    stop_workers();
}

/// Handlers run newest first, and a driver adds its own whenever it loads a library. But glibc drops the exiting
/// thread's locals before it runs any, so a handler that is added then comes first.
struct LastMoment;

impl Drop for LastMoment {
    fn drop(&mut self) {
        atexit(handler);
    }
}

thread_local!(static LAST_MOMENT: LastMoment = const { LastMoment });

/// Call it once the driver is loaded.
pub(super) fn stop_workers_at_exit() {
    atexit(handler);
    _ = LAST_MOMENT.try_with(|_| ());
}

#[cfg(test)]
mod tests {
    use std::process::{Command, exit};
    use std::sync::mpsc::channel;
    use std::time::Duration;
    use std::{env, thread};

    use super::*;
    use crate::parallel::{Task, Urgency, Workers};

    #[test]
    fn a_running_job_ends_before_the_driver_is_torn_down_and_no_other_begins() {
        extern "C" fn tear_down() {
            println!("<torn down>");
        }
        if env::var_os("ASHFX_EXITING").is_some() {
            atexit(tear_down);
            stop_workers_at_exit();
            let (workers, (begin, begun)) = (Workers::new(2), channel());
            let running = Task::new(move || {
                begin.send(()).unwrap();
                thread::sleep(Duration::from_secs(1));
                println!("<ended>");
            });
            let next = Task::new(|| println!("<next>"));
            assert!(workers.queue(&running, Urgency::Wanted) && workers.queue(&next, Urgency::Wanted));
            begun.recv().unwrap();
            exit(0);
        }
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child.args(["gpu::exit::", "--nocapture"]).env("ASHFX_EXITING", "1").output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success() && said.ends_with("<ended>\n<torn down>\n"), "{said}");
    }
}

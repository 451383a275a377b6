//! JavaScript's key codes, which number the columns of Shadertoy's keyboard texture.

use ashfx::window::KeyCode::{self, *};

/// Runs of keys whose codes are consecutive, each with its first code.
#[rustfmt::skip]
const RUNS: &[(u8, &[KeyCode])] = &[
    (8, &[Backspace, Tab]),
    (13, &[Enter]),
    (13, &[NumpadEnter]),
    (16, &[ShiftLeft, ControlLeft, AltLeft, Pause, CapsLock]),
    (16, &[ShiftRight, ControlRight, AltRight]),
    (27, &[Escape]),
    (32, &[Space, PageUp, PageDown, End, Home, ArrowLeft, ArrowUp, ArrowRight, ArrowDown]),
    (45, &[Insert, Delete]),
    (48, &[Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]),
    (65, &[KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM]),
    (78, &[KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ]),
    (96, &[Numpad0, Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7, Numpad8, Numpad9]),
    (106, &[NumpadMultiply, NumpadAdd, NumpadComma, NumpadSubtract, NumpadDecimal, NumpadDivide]),
    (112, &[F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12]),
    (186, &[Semicolon, Equal, Comma, Minus, Period, Slash, Backquote]),
    (219, &[BracketLeft, Backslash, BracketRight, Quote]),
];

/// Every key that has a code, with it.
pub fn all() -> impl Iterator<Item = (u8, KeyCode)> {
    RUNS.iter().flat_map(|&(first, keys)| (first..).zip(keys.iter().copied()))
}

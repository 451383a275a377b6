//! Chains and players go on as if a lost frame had never been.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the validation layer checks each of these calls")]

use ashfx::ash::vk;
use ashfx::glam::Vec4;
use ashfx::shader::PassKind;

use super::player::{A, buffer, export, image_tab, input, project, tab};
use super::*;
use crate::engine::Engine;
use crate::intercept::{Intercept, vkQueueSubmit};

/// Buffer A starts at 10 and counts its frames in red, holds `iFrame` in green, and counts presses of key 7
/// in blue. The image shows it.
fn counter(renderer: &mut Renderer) -> Player {
    let count = "c = iFrame == 0 ? vec4(10, 0, 0, 0) : HERE(iChannel0) + vec4(1, 0, 0, 0);
        c.g = float(iFrame); c.b += texelFetch(iChannel1, ivec2(7, 1), 0).r;";
    let tabs = [
        tab("buffer", A, &[buffer(0, A), input(1, "keyboard", "keys", "nearest clamp true")], count),
        image_tab(&[buffer(0, A)], "c = HERE(iChannel0) / 255.0;"),
    ];
    renderer.create_player(project(&export(&tabs))).unwrap()
}

/// Adds 1 of 255 to its own last result.
fn trail(renderer: &mut Renderer) -> Chain {
    let code = "varying vec2 v_vTexcoord;
        void main() { gl_FragColor = vec4(texture2D(gm_BaseTexture, v_vTexcoord).rgb + 1.0 / 255.0, 1.0); }";
    let shader = renderer.add_shader(Program::gamemaker(None, Source::new("trail.fsh", code)).unwrap());
    renderer.create_chain([Pass::new(shader.unwrap()).reading(PassInput::LastFrame(0))]).unwrap()
}

/// A player and a chain, each with a target.
struct Feedback(Player, Chain, [Surface; 2]);

impl Feedback {
    fn new(renderer: &mut Renderer) -> Self {
        Self(counter(renderer), trail(renderer), [(); 2].map(|()| renderer.create_surface((2, 2)).unwrap()))
    }

    fn step(&self, renderer: &mut Renderer) {
        renderer.play(self.0, self.2[0]).unwrap();
        renderer.post_process(renderer.white(), self.2[1], &[self.1]).unwrap();
    }

    /// What the targets hold after this many frames and key presses.
    fn expected(frames: u8, presses: u8) -> [Rgba8; 2] {
        [[9 + frames, frames - 1, presses, 255], grey(frames)]
    }
}

#[test]
fn discarded_recordings_leave_feedback_and_counters_alone() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let feedback = Feedback::new(&mut renderer);
    let record = |renderer: &mut Renderer| unsafe { renderer.record(engine.begin()) }.unwrap();
    // How many recordings are discarded together, of how many frames each, and whether a frame follows
    // them before the host says so. The very first frame is among them.
    let losses = [(1, 1, false), (1, 1, false), (2, 1, false), (1, 3, false), (3, 2, false), (1, 1, true)];
    for (frames, (recordings, each, late)) in (1..).zip(losses) {
        [true, false].into_iter().for_each(|down| renderer.playback(feedback.0).unwrap().set_key(7, down));
        let mut lose = |_| {
            (0..each).for_each(|_| feedback.step(&mut renderer));
            record(&mut renderer)
        };
        let lost: Vec<_> = (0..recordings).map(&mut lose).collect();
        if late {
            feedback.step(&mut renderer);
        }
        unsafe { renderer.discarded(lost[0]) }.unwrap();
        feedback.step(&mut renderer);
        engine.flush(&mut renderer).unwrap();
        for (surface, want) in feedback.2.into_iter().zip(Feedback::expected(frames, frames)) {
            engine.read_surface(&renderer, surface).expect_all(|_, _| want);
        }
    }
}

#[test]
fn failed_and_overfull_submissions_leave_feedback_and_counters_alone() {
    let vulkan = Intercept::new();
    let mut rig = Rig::on(Some(vulkan.loader()), RendererOptions::default());
    let feedback = Feedback::new(&mut rig);
    for frames in 1..=3 {
        feedback.step(&mut rig);
        if frames == 2 {
            overfill(&mut rig);
        } else {
            vulkan.fail(vkQueueSubmit, 0, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
        }
        assert!(rig.submit().is_err());
        feedback.step(&mut rig);
        assert_eq!(feedback.2.map(|surface| rig.read(surface).at(1, 1)), Feedback::expected(frames, 0));
    }

    // What the caller asked for after a lost frame still holds.
    feedback.step(&mut rig);
    rig.playback(feedback.0).unwrap().restart();
    rig.restart_chain(feedback.1).unwrap();
    vulkan.fail(vkQueueSubmit, 0, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
    assert!(rig.submit().is_err());
    feedback.step(&mut rig);
    assert_eq!(feedback.2.map(|surface| rig.read(surface).at(1, 1)), Feedback::expected(1, 0));
}

#[test]
fn what_a_player_owns_survives_its_caller() {
    let mut rig = Rig::new();
    let (player, target) = (counter(&mut rig), target(&mut rig, (2, 2)));
    rig.play(player, target).unwrap();
    let buffer = rig.player_buffer(player, PassKind::Buffer(0)).unwrap().unwrap();
    expect_error(rig.free_surface(buffer), &["belongs"]);
    expect_error(rig.resize_surface(buffer, (5, 5)), &["player's buffer"]);
    assert_eq!(rig.read(buffer).0.value(0, 0), Vec4::new(10.0, 0.0, 0.0, 0.0));

    let shaders = rig.player_shaders(player).unwrap();
    let blue = Source::new("blue.fsh", "void main() { gl_FragColor = vec4(0, 0, 1, 1); }");
    rig.replace_shader(shaders[1], Program::gamemaker(None, blue).unwrap()).unwrap();
    rig.play(player, target).unwrap();
    rig.read(target).expect_all(|_, _| BLUE);

    rig.free_shader(shaders[0]).unwrap();
    expect_error(rig.play(player, target), &["shader"]);
    assert_eq!(rig.playback(player).unwrap().frame(), 1);
    rig.free_player(player).unwrap();
    assert!(rig.program(shaders[1]).is_err());
}

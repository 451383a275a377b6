//! Whole scenes, which must have the same pixels for a host as on a renderer of our own.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests keep the host's contract, under validation")]

use std::collections::HashSet;

use ashfx::ash::vk::{self, Format};
use ashfx::glam::Vec2;
use ashfx::shader::{Program, Source};
use ashfx::*;

use crate::common::*;
use crate::engine::*;
use crate::engine_pass::EnginePass;
use crate::scene::*;

const FRAMES: u32 = 3;

/// Compares the last frame on the host's image and inside its pass, each after a discarded one, with our own, and gives that.
fn expect_alike<D: Fn(&mut Frame, u32)>(scene: impl Fn(&mut Renderer) -> D) -> Picture {
    let mut rig = Rig::new();
    let (output, draw) = (rig.add_offscreen(SIZE, OutputOptions::default()).unwrap(), scene(&mut rig));
    rig.set_time(1.0);
    for number in 0..FRAMES {
        let mut frame = rig.begin_frame().unwrap();
        draw(&mut frame, number);
        frame.present().unwrap();
    }
    let want = Picture(rig.read_output(output).unwrap());

    let engine = Engine::new();
    let pass = EnginePass::new(&engine, &[UNORM], SIZE, vk::SampleCountFlags::TYPE_1);
    let image = pass.results[0];
    for in_pass in [false, true] {
        let mut renderer = engine.renderer();
        match in_pass {
            true => pass.add_output(&mut renderer, 0, Encoding::default()).unwrap(),
            false => renderer.add_host_output(image.output(), OutputOptions::default()).unwrap(),
        };
        let draw = scene(&mut renderer);
        renderer.set_time(1.0);
        let mut frame = renderer.begin_frame().unwrap();
        draw(&mut frame, 0);
        let lost = match in_pass {
            true => unsafe { frame.record_for_pass(engine.begin()) },
            false => unsafe { frame.record_to(engine.begin(), image.going(ATTACHED, SAMPLED)) },
        };
        unsafe { renderer.discarded(lost.unwrap()) }.unwrap();

        let pictures = (0..FRAMES).map(|number| match in_pass {
            true => pass.frame(&mut renderer, |frame| draw(frame, number)).unwrap().remove(0),
            false => engine.frame(&mut renderer, image, |frame| draw(frame, number)).unwrap(),
        });
        Vec::from_iter(pictures).last().unwrap().expect_all(|x, y| want.at(x, y));
    }
    want
}

fn colours_in(picture: &Picture) -> usize {
    HashSet::<Rgba8>::from_iter(picture.positions().map(|(x, y)| picture.at(x, y))).len()
}

#[test]
fn a_varied_scene() {
    assert!(colours_in(&expect_alike(varied_scene)) > 1000);
}

#[test]
fn shaders_that_a_release_compiled() {
    let picture = expect_alike(|renderer| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/released");
        let shaders = ["medley", "sweep", "ramp", "grade", "mirror"]
            .map(|name| renderer.load_shader(format!("{folder}/{name}.ashfx")).unwrap());
        let player = renderer.create_player(shader::Project::load(format!("{folder}/embers.ashfx")).unwrap());
        let (player, embers) = (player.unwrap(), renderer.create_surface((16, 16)).unwrap());
        let marked = image((16, 16), |x, y| [16 * x as u8, 16 * y as u8, 99, 255]);
        let marked = renderer.create_sprite(&marked, SpriteOptions::exact()).unwrap();
        renderer.playback(player).unwrap().set_media("coals.png", marked).unwrap();
        move |frame: &mut Frame, _| {
            frame.play(player, embers).unwrap();
            let mut canvas = frame.output_canvas();
            canvas.clear(Colour::BLACK);
            canvas.set_inputs(Inputs::default());
            canvas.draw(embers.at((0.0, 32.0)));
            for (column, shader) in (0u8..).zip(shaders) {
                canvas.set_shader(shader);
                canvas.draw(marked.at((16.0 * f32::from(column), 0.0)));
            }
        }
    });
    assert!(colours_in(&picture) > 300);
}

const CARDS_VERTEX: &str = r#"#version 450
    #extension GL_GOOGLE_include_directive : require
    #include "cards.glsl"
    layout(location = 0) in vec2 inPosition;
    layout(location = 1) in uint inCard;
    layout(location = 0) out vec2 uv;
    layout(location = 1) flat out int card;
    void main() {
        Card mine = deck.cards[inCard];
        uv = inPosition;
        card = int(inCard) + gl_InstanceIndex / 99;
        gl_Position = gm_Matrices[4] * vec4(mine.turn * inPosition + mine.corners[inCard > 9u ? 1 : 0], 0.0, 1.0);
    }"#;
const CARDS_FRAGMENT: &str = r#"#version 450
    #extension GL_EXT_nonuniform_qualifier : enable
    #include "cards.glsl"
    layout(set = 2, binding = 0) uniform sampler2DArray faces;
    layout(set = 2, binding = 1) uniform sampler2D blocks[2];
    layout(location = 0) in vec2 uv;
    layout(location = 1) flat in int card;
    layout(location = 0) out vec4 colour;
    void main() {
        Card first = deck.cards[0], other = deck.cards[card], mine = card == 0 ? first : other;
        vec3 face = texture(faces, vec3(uv, mine.layer)).rgb;
        colour = vec4(uv.y < 0.5 ? face * mine.tint : textureGather(blocks[nonuniformEXT(min(card, 1))], uv, 1).xyz, 1.0);
    }"#;
const CARDS: &str = "struct Card { mat2 turn; vec2 corners[2]; vec3 tint; float layer; };
    layout(std430, set = 3, binding = 0) buffer Deck { Card cards[]; } deck;";

#[test]
fn buffers_and_textures_of_every_kind_in_a_fork_and_a_sort() {
    let source = |name, text| Source::new(name, text).with_includes(|_| Some(CARDS));
    let program = Program::vulkan(Some(source("a.vert", CARDS_VERTEX)), source("a.frag", CARDS_FRAGMENT));
    let stored = program.unwrap().to_precompiled().unwrap();
    let picture = expect_alike(|renderer| {
        let shader = renderer.add_shader(Program::from_precompiled(&stored).unwrap()).unwrap();
        let card = |x, layer| [16.0f32, 0.0, 0.0, 16.0, x, 0.0, 64.0, 0.0, 1.0, 0.0, 1.0, layer];
        let deck = renderer.create_buffer("deck", &[card(0.0, 0.0), card(16.0, 1.0), card(32.0, 1.0)]);
        renderer.set_buffer(shader, "Deck", deck.unwrap()).unwrap();

        let faces = [RED, BLUE].map(|colour| image((4, 4), |x, _| if x < 2 { colour } else { BLACK }));
        let mipmaps = SpriteOptions { mipmaps: true, ..SpriteOptions::default() };
        let faces = renderer.create_sprite_from_data(&TextureData::array(&faces).unwrap(), mipmaps).unwrap();
        renderer.set_texture(shader, "faces", faces, Sampling::MIPMAP.levels(2.0..)).unwrap();
        // One BC1 block, of white and black stripes.
        let block = vec![255, 255, 0, 0, 0x44, 0x44, 0x44, 0x44];
        let block = TextureData::new(Format::BC1_RGB_UNORM_BLOCK, (4, 4), vec![block]);
        let block = renderer.create_sprite_from_data(&block, SpriteOptions::default()).unwrap();
        renderer.set_texture(shader, "blocks[1]", block, Sampling::NEAREST).unwrap();

        let corners = [[0.0f32, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
        let format = VertexFormat::builder().named("inPosition", ElementType::Float2).build().unwrap();
        let quad = renderer.create_mesh(Vertices::new(&format, Primitive::TriangleStrip, &corners)).unwrap();
        let format = VertexFormat::builder().vulkan("inCard", Format::R32_UINT).build().unwrap();
        let dots = [44.0, 52.0].map(|x| SpriteInstance::new(0, Vec2::new(x, 0.0)));
        let dots = renderer.create_buffer("dots", &dots).unwrap();
        move |frame: &mut Frame, _| {
            let (mut canvas, mut list) = (frame.output_canvas(), DrawList::new());
            canvas.clear(Colour::GREEN);
            canvas.draw(dots.range(32..).sprites(&[block]));
            canvas.fork(&mut list).sort_by_depth(|canvas| {
                canvas.draw(dots.range(..32).sprites(&[block]));
                canvas.set_depth(5.0);
                canvas.set_shader(shader);
                canvas.draw(quad.instanced(Instances::new(&format, &[0u32, 1, u32::MAX >> 1])));
                canvas.draw(quad.instanced(Instances::new(&format, &[2u32])));
            });
            canvas.append(&mut list);
        }
    });
    let wanted =
        [(3, 3, [128, 0, 0, 255]), (19, 3, [0, 0, 128, 255]), (44, 1, WHITE), (45, 1, BLACK), (52, 1, WHITE)];
    wanted.into_iter().for_each(|(x, y, colour)| picture.expect(x, y, colour));
    // An index past the deck is clamped to its last card.
    picture.expect(67, 3, [0, 0, 128, 255]);
    picture.expect(20, 12, RED);
}

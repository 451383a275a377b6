//! All that ashfx draws: sprites in the engine's pass, then post-processing and a HUD on the way to the screen.

use std::fmt::Write;

use ashfx::ash::vk;
use ashfx::effects::{Bloom, Vignette};
use ashfx::glam::{Mat3, Mat4, UVec2, Vec2, Vec3};
use ashfx::shapes::{line, rectangle};
use ashfx::*;

use crate::columns::{self, Columns};
use crate::world::World;
use crate::{SIZE, art};

const FLAME: Colour = Colour::hex(0xFF9A3C);
const PAPER: Colour = Colour::hex(0xFFE9CF);
const SPARKS_A_LANTERN: usize = 400;

pub struct Guest {
    pub renderer: Renderer,
    in_pass: Output,
    screen: Output,
    /// The engine's finished 3D picture.
    scene: Surface,
    lantern: Sprite,
    glow: Sprite,
    caption: String,
}

impl Guest {
    /// # Safety
    /// The device and `columns` outlive the guest.
    pub unsafe fn new(loan: HostDevice, columns: &Columns, format: vk::Format, size: UVec2) -> Result<Self> {
        // SAFETY: the caller's promise.
        let mut renderer = Renderer::new(&unsafe { Device::adopt(loan) }?, RendererOptions::default())?;
        // SAFETY: the caller's promise, and `end_pass` leaves the image in the shared layout.
        let scene = unsafe { renderer.import_surface("scene", columns.picture()) }?;
        // The engine's picture takes the place of an application surface.
        let options = OutputOptions { application_size: Some(UVec2::ONE), ..OutputOptions::default() };
        let pass = Some(HostPass { depth_format: columns::DEPTH, samples: columns::SAMPLES });
        Ok(Self {
            in_pass: renderer.add_host_output(
                HostOutput { pass, ..HostOutput::new(columns::COLOUR, SIZE) },
                options.clone(),
            )?,
            screen: renderer.add_host_output(HostOutput::new(format, size), options)?,
            lantern: art::LANTERN.paint(&mut renderer)?,
            glow: art::GLOW.paint(&mut renderer)?,
            caption: String::new(),
            scene,
            renderer,
        })
    }

    pub fn resize(&mut self, size: UVec2) -> Result<()> {
        self.renderer.resize_output(self.screen, size)
    }

    /// Sprites that stand in the 3D world, facing the camera.
    pub fn draw_sprites(&mut self, world: &World) -> Result<Frame<'_>> {
        let mut frame = self.renderer.begin_frame_on(self.in_pass)?;
        let mut canvas = frame.output_canvas();
        canvas.set_sampling(Sampling::LINEAR);
        canvas.set_camera(world.camera);
        canvas.set_depth_test(DepthTest { write: false, ..DepthTest::default() });
        // Sprites have y down, and the world has it up.
        let facing =
            Mat3::from_mat4(world.camera.view).transpose() * Mat3::from_diagonal(Vec3::new(1.0, -1.0, 1.0));
        let stand_at =
            |canvas: &mut Canvas, place| canvas.set_world(Mat4::from_mat3_translation(facing, place));

        for place in world.lanterns {
            stand_at(&mut canvas, place);
            canvas
                .draw(self.lantern.at((0.0, 34.0)).scaled(0.62).rotated(4.0 * (world.time + place.y).sin()));
        }
        canvas.set_blend(Blend::ADD);
        for (number, place) in world.lanterns.into_iter().enumerate() {
            stand_at(&mut canvas, place);
            canvas.draw(self.glow.at(Vec2::ZERO).scaled(0.9).tinted(FLAME).alpha(0.35));
            for index in number * SPARKS_A_LANTERN..(number + 1) * SPARKS_A_LANTERN {
                let (offset, brightness) = world.spark(index);
                stand_at(&mut canvas, place + offset);
                canvas.draw(
                    self.glow
                        .at(Vec2::ZERO)
                        .scaled(0.04)
                        .tinted(FLAME.mix(PAPER, brightness))
                        .alpha(brightness),
                );
            }
        }
        Ok(frame)
    }

    /// The engine's picture through a post chain, under a HUD.
    pub fn draw_screen(&mut self, world: &World) -> Result<Frame<'_>> {
        let Stats { sprites, draws, .. } = self.renderer.stats();
        self.caption.clear();
        let _ = write!(
            self.caption,
            "Engine: {} columns, 4x MSAA\nashfx: {sprites} sprites in {draws} draws, then\nbloom, vignette and this HUD",
            columns::COUNT
        );
        let mut frame = self.renderer.begin_frame_on(self.screen)?;
        frame.show(self.scene);
        frame.post(&[
            Bloom { threshold: 0.7, intensity: 1.6, ..Bloom::default() }.step(),
            Vignette::default().step(),
        ]);

        let font = frame.default_font();
        let mut canvas = frame.gui();
        let picture = Rect::from(Scaling::default().place(SIZE, canvas.size()));
        for (name, place) in ["Asa", "Hiru", "Yoru"].into_iter().zip(world.lanterns) {
            let tip = picture.min + world.camera.to_screen(place + Vec3::Y * 46.0, picture.size());
            canvas.draw(line(tip, tip - Vec2::Y * 22.0).tinted(PAPER).alpha(0.6));
            canvas
                .draw(font.text(name).at((tip - Vec2::Y * 36.0).round()).size(16.0).centred().tinted(PAPER));
        }
        let corner = Vec2::new(24.0, canvas.size().y as f32 - 148.0);
        canvas.draw(
            rectangle(Rect::at(corner, (490.0, 124.0)))
                .rounded(10.0)
                .tinted(Colour::hex(0x0B0D1E))
                .alpha(0.7),
        );
        canvas.draw(font.text("A guest in your engine").at(corner + 18.0).size(24.0).tinted(FLAME));
        canvas.draw(font.text(&self.caption).at(corner + Vec2::new(18.0, 54.0)).size(16.0).tinted(PAPER));
        Ok(frame)
    }
}

//! wgpu's buffers as ours.

use ashfx::shader::{Program, Source};
use ashfx::*;
use wgpu::BufferUsages as Use;

use crate::common::*;
use crate::host::*;

fn buffer(device: &wgpu::Device, size: u64, usage: Use) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

/// A sprite instance at (x, 0), untinted.
fn instance(x: f32) -> [u32; 8] {
    [x.to_bits(), 0, 1f32.to_bits(), 1f32.to_bits(), 0, u32::MAX, 0, 0]
}

#[test]
fn sprites_and_their_count_come_from_buffers_that_wgpu_writes() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let red = solid(&mut renderer, RED);
        let (theirs, count) = (
            buffer(&host.device, 64, Use::VERTEX | Use::COPY_DST),
            buffer(&host.device, 16, Use::INDIRECT | Use::COPY_DST),
        );
        let sprites = renderer.import_buffer("sprites", &theirs).unwrap();
        expect_error(renderer.import_buffer("count", &count), &["`count`", "VERTEX | STORAGE"]);
        // SAFETY: it is written below, and counts no more than the two sprites.
        let command = unsafe { renderer.import_trusted_buffer("count", &count) }.unwrap();
        for (first, number, want) in [(0.0f32, 1, [RED, BLACK]), (4.0, 1, [BLACK, RED]), (0.0, 2, [RED, RED])]
        {
            host.queue.write_buffer(&theirs, 0, bytemuck::bytes_of(&[instance(first), instance(4.0)]));
            host.queue.write_buffer(&count, 0, bytemuck::bytes_of(&[4u32, number, 0, 0]));
            let picture = host
                .frame(&mut renderer, |frame| frame.gui().draw(sprites.sprites(&[red]).indirect(command)));
            expect(picture.unwrap(), halves(want[0], want[1]));
        }
    });
}

#[test]
fn a_shader_reads_storage_and_what_nobody_wrote_is_zero() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let code = "#version 450
            layout(location = 0) out vec4 colour;
            readonly buffer Paint { vec4 paints[]; };
            void main() { colour = vec4(paints[int(gl_FragCoord.x) / 4].rgb, 1.0); }";
        let shader =
            renderer.add_shader(Program::vulkan(None, Source::new("paint.frag", code)).unwrap()).unwrap();
        for usage in [Use::STORAGE, Use::STORAGE | Use::VERTEX] {
            // The next buffer gets this one's memory.
            let old = buffer(&host.device, 32, usage | Use::COPY_DST);
            host.queue.write_buffer(&old, 0, bytemuck::bytes_of(&[1.0f32; 8]));
            renderer.wait_until_idle().unwrap();
            drop(old);

            let theirs = buffer(&host.device, 32, usage | Use::COPY_DST);
            let paint = renderer.import_buffer("paint", &theirs).unwrap();
            host.queue.write_buffer(&theirs, 0, bytemuck::bytes_of(&[0.0f32, 1.0, 0.0, 1.0]));
            drop(theirs);
            renderer.set_buffer(shader, "Paint", paint).unwrap();
            expect(host.frame(&mut renderer, |frame| frame.post(&[shader])).unwrap(), halves(GREEN, BLACK));
        }
    });
}

#[test]
fn a_buffer_that_is_strange_mapped_or_destroyed_is_an_error() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let (stranger, _queue) = block_on(host.adapter.request_device(&Default::default())).unwrap();
        expect_error(
            renderer.import_buffer("theirs", &buffer(&stranger, 32, Use::VERTEX)),
            &["wgpu refused", "Device"],
        );
        expect_error(renderer.import_buffer("theirs", &buffer(&host.device, 0, Use::VERTEX)), &["empty"]);
        let desc =
            wgpu::BufferDescriptor { label: None, size: 32, usage: Use::VERTEX, mapped_at_creation: true };
        expect_error(renderer.import_buffer("theirs", &host.device.create_buffer(&desc)), &["mapped"]);

        let red = solid(&mut renderer, RED);
        for is_drawn in [true, false] {
            let theirs = buffer(&host.device, 32, Use::VERTEX);
            let sprites = renderer.import_buffer("theirs", &theirs).unwrap();
            expect_error(renderer.import_buffer("theirs", &theirs), &["imported already"]);
            let picture = host.frame(&mut renderer, |frame| {
                frame.gui().draw(red.at((0.0, 0.0)));
                if is_drawn {
                    frame.gui().draw(sprites.sprites(&[red]));
                }
                theirs.destroy();
                host.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            });
            match is_drawn {
                true => expect_error(picture, &["`theirs` has been destroyed"]),
                false => expect(picture.unwrap(), halves(RED, BLACK)),
            }
            assert!(matches!(renderer.buffer_size(sprites), Err(Error::Stale(_))));
            expect_error(renderer.import_buffer("theirs", &theirs), &["destroyed"]);
        }
    });
}

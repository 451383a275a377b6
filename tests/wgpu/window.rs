//! Frames on a swapchain that wgpu owns.

use ashfx::glam::UVec2;
use ashfx::*;

use crate::common::*;
use crate::display::Server;
use crate::host::*;

#[test]
fn a_swapchains_textures_are_targets() {
    Server::X11.run(|desktop| {
        let desktop = std::cell::RefCell::new(desktop);
        on_both(|host| {
            let mut desktop = desktop.borrow_mut();
            let window = desktop.window((10, 10), (8, 4));
            let surface = host.instance.create_surface(window.clone()).unwrap();
            let mut renderer = host.renderer();
            let grey = solid(&mut renderer, GREY);
            for (format, size) in [(F::Bgra8UnormSrgb, UVec2::new(8, 4)), (F::Bgra8Unorm, UVec2::new(16, 4))]
            {
                desktop.resize(&window, size);
                let config = surface.get_default_config(&host.adapter, size.x, size.y).unwrap();
                surface.configure(&host.device, &wgpu::SurfaceConfiguration { format, ..config });
                // Over wgpu's pass, over nothing, and in place of both.
                for (way, right) in [BLUE, BLACK, GREEN].into_iter().enumerate().cycle().take(9) {
                    let wgpu::CurrentSurfaceTexture::Success(image) = surface.get_current_texture() else {
                        panic!("no image")
                    };
                    assert_eq!(image.texture.usage(), Usage::RENDER_ATTACHMENT);
                    if way == 0 {
                        host.clear(&image.texture, BLUE);
                    }
                    let mut frame = renderer.begin_frame(&image.texture).unwrap();
                    if way == 2 {
                        frame.canvas().clear(Colour::GREEN);
                    }
                    frame.gui().draw(grey.at((0.0, 0.0)));
                    frame.finish().unwrap();

                    let late = renderer.begin_frame(&image.texture).unwrap();
                    host.queue.present(image);
                    expect_error(late.finish(), &["presented"]);
                    desktop.screen.expect(size, halves(GREY, right));
                }
            }
        });
    });
}

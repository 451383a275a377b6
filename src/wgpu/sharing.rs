//! Importing, exporting and reading images, and noticing those that have been destroyed.

use std::sync::Arc;

use wgpu::{TextureUsages as Usage, TextureUses};

use super::Alpha;
use super::link::Link;
use super::textures::{self, Export, Import, View, gone, label_of, lock};
use super::work::Work;
use crate::{
    Blend, Error, Format, PixelRect, Pixels, Renderer, Result, SharedImage, Sprite, SpriteUvs, SurfaceOptions,
};

impl Link {
    /// Deals with the textures that have been destroyed behind our back, and forgets exports that we have freed.
    pub fn sweep_textures(&mut self, work: &mut Work<'_, '_>) -> Result<()> {
        let is_gone = |texture| lock(texture).is_none();
        let imports = self.imports.iter().filter(|(_, import)| is_gone(import.view.texture()));
        for image in imports.map(|(&image, _)| image).collect::<Vec<_>>() {
            // An image of our own may have the same handle by now, and that one is still listed afterwards.
            if work.uses(image) {
                self.retire(work.renderer(), 0)?;
                // SAFETY: nothing is running.
                unsafe { work.renderer().withdraw_image(image) };
                if !work.uses(image) {
                    self.problem.get_or_insert(gone(self.imports[&image].view.texture()));
                }
            }
            // Its owner may have freed it already.
            self.imports.remove(&image).map(|import| work.renderer().free_sprite(import.sprite));
        }

        self.exports.retain(|export| !export.image.is_alone());
        for export in self.exports.iter_mut().filter(|export| lock(&export.texture).is_none()) {
            // Only the destroyed texture knew the image's layout, and what was still reading it.
            self.host.wait_until_idle();
            // SAFETY: any image can be taken to have no layout.
            *export = unsafe { Export::new(&self.host, export.image.clone(), TextureUses::UNINITIALIZED) }?;
        }
        Ok(())
    }

    /// `make` is the renderer's way of importing an image with that usage.
    pub fn import<H: Copy + Into<Sprite>>(
        &mut self,
        work: &mut Work<'_, '_>,
        texture: &wgpu::Texture,
        usage: Usage,
        alpha: Alpha,
        make: unsafe fn(&mut Renderer, &str, SharedImage) -> Result<H>,
    ) -> Result<H> {
        self.check(work.renderer())?;
        textures::check(&self.host, texture, usage)?;
        let (name, view) = (label_of(texture), View::new(&self.host, texture, texture.format(), usage)?);
        let is_export = self.exports.iter().any(|export| export.image.image() == view.image);
        ensure!(
            !is_export,
            "`{name}` came from this renderer; draw with the sprite or surface that it was made of"
        );
        // One image must have one name at a time, or it could be sampled while it is the target.
        if self.imports.contains_key(&view.image) {
            self.sweep_textures(work)?;
        }
        if let Some(earlier) = self.imports.get(&view.image) {
            let is_freed = work.renderer().size_of(earlier.sprite).is_err();
            ensure!(is_freed, "`{name}` is imported already; keep its handle, or free that first");
            if work.uses(view.image) {
                self.flush(work)?;
            }
        }

        let bind_group = self.host.catch(|| self.preparation.bind_texture(&self.host.device, &view.view))?;
        let (size, premultiplied) = (textures::size_of(texture), alpha == Alpha::Premultiplied);
        let shared =
            SharedImage { image: view.image, view: view.raw, format: view.format, size, premultiplied };
        let handle = {
            let _locked = lock(texture).ok_or_else(|| gone(texture))?;
            // SAFETY: it has passed `check`, and has no other name. `flush` sees to its layout, and `sweep_textures` to its end.
            unsafe { make(work.renderer(), &name, shared) }?
        };
        self.imports.insert(view.image, Import { sprite: handle.into(), view, bind_group });
        Ok(handle)
    }

    pub fn export(&mut self, work: &mut Work<'_, '_>, sprite: Sprite) -> Result<wgpu::Texture> {
        self.check(work.renderer())?;
        self.sweep_textures(work)?;
        let image = work.renderer().shared_image(sprite)?.image;
        let imported = self.imports.get(&image).map(|import| import.view.texture());
        let exported = || self.exports.iter().find(|it| it.image.image() == image).map(|it| &it.texture);
        if let Some(texture) = imported.or_else(exported) {
            return Ok(texture.clone());
        }
        let held = Arc::new(work.renderer().hold_image(sprite)?);
        // A new image gets its layout from its first recording.
        if work.writes(image) {
            self.flush(work)?;
        }
        // SAFETY: the renderer is ours, and every recording leaves the image ready to be sampled.
        let export = unsafe { Export::new(&self.host, held, TextureUses::RESOURCE) }?;
        Ok(self.exports.push_mut(export).texture.clone())
    }

    pub fn read_pixels(&mut self, work: &mut Work<'_, '_>, source: Sprite) -> Result<Pixels> {
        let renderer = work.renderer();
        let size = renderer.size_of(source)?;
        if let Some(import) = self.imports.values().find(|import| import.sprite == source) {
            // Few textures can be copied from, but all of these can be drawn.
            let is_deep =
                import.view.texture().format().target_component_alignment().is_some_and(|bytes| bytes > 1);
            let format = if is_deep { Format::Rgba32Float } else { Format::Rgba8 };
            let copy = renderer
                .create_surface_with(size, SurfaceOptions::named("readback").data().format(format))?;
            let mut canvas = renderer.canvas_on(copy);
            canvas.set_blend(Blend::OFF);
            canvas.cover(source);
            let pixels = self.read_pixels(work, copy.sprite());
            return work.renderer().free_surface(copy).and(pixels);
        }
        let SpriteUvs { trimmed, kept, .. } = renderer.uvs_of(source)?;
        let stored =
            PixelRect { position: trimmed.as_ivec2(), size: (kept * size.as_vec2()).round().as_uvec2() };
        let readback = renderer.begin_readback(source, stored)?;
        let pixels = self.wait_until_idle(work).and_then(|()| work.renderer().take_readback(readback));
        work.renderer().cancel_readback(readback);
        pixels?.ok_or(Error::Stale("readback"))
    }
}

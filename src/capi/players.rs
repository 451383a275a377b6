//! Shadertoy players.

use super::prelude::*;
use super::shaders::{AshfxShaderDesc, compile};
use super::status::Failure;
use crate::shader::{PassKind, Project};
use crate::{Playback, Renderer};

/// The body of a call that makes a player.
unsafe fn create(
    renderer: Option<&mut AshfxRenderer>,
    player: *mut AshfxPlayer,
    project: impl FnOnce(&Renderer) -> Result<Project, Failure>,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let (player, project) = (unsafe { out(player, "player") }?, project(context)?);
        *player = key.seal(context.renderer_mut().create_player(project)?);
        Ok(())
    })
}

/// The body of a call on a player's controls.
fn control(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
    body: impl FnOnce(&mut Playback, Key) -> Result<()>,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(body(context.renderer_mut().playback(key.open(player))?, key)?))
}

/// Loads Shadertoy's exported .json, a lone .glsl, or either of those precompiled. The player stands at frame 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_load_player(
    renderer: Option<&mut AshfxRenderer>,
    path: *const c_char,
    player: *mut AshfxPlayer,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (player, path) = (out(player, "player")?, text(path, "path")?);
        *player = key.seal(context.renderer_mut().load_player(path)?);
        Ok(())
    })
}

/// Makes a player of one shader in `ASHFX_DIALECT_SHADERTOY`. Each channel that it reads is media of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_compile_player(
    renderer: Option<&mut AshfxRenderer>,
    desc: *const AshfxShaderDesc,
    player: *mut AshfxPlayer,
) -> AshfxStatus {
    // SAFETY: the contract.
    unsafe { create(renderer, player, |renderer| Ok(Project::from_program(compile(renderer, desc)?)?)) }
}

#[cfg(feature = "compiler")]
fn from_json(json: &str) -> Result<Project, Failure> {
    Ok(Project::from_json(&crate::shader::Source::new("project.json", json))?)
}

#[cfg(not(feature = "compiler"))]
fn from_json(_: &str) -> Result<Project, Failure> {
    Err(Failure::not_built("compiler", "load what `ashfx compile` wrote"))
}

/// Makes a player of the text of an export of one shader, with all its buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_compile_player_json(
    renderer: Option<&mut AshfxRenderer>,
    json: *const c_char,
    player: *mut AshfxPlayer,
) -> AshfxStatus {
    // SAFETY: the contract.
    unsafe { create(renderer, player, |_| from_json(text(json, "json")?)) }
}

/// Makes a player of the bytes of an .ashfx file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_decode_player(
    renderer: Option<&mut AshfxRenderer>,
    file: *const c_void,
    size: usize,
    player: *mut AshfxPlayer,
) -> AshfxStatus {
    // SAFETY: the contract.
    unsafe { create(renderer, player, |_| Ok(Project::from_precompiled(bytes(file, size, "file")?)?)) }
}

/// Runs a player's next frame, and replaces all of `target` with its image. This needs no frame.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_play(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
    target: AshfxSurface,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().play(key.open(player), key.surface(target))?))
}

/// Supplies a picture, video or sound, with its `iChannelTime`. `name` is the site's path for it or the file name at
/// its end, "iChannel1" for that channel of every pass, or "Buffer A.iChannel1" for one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_player_media(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
    name: *const c_char,
    texture: AshfxSprite,
    seconds: f32,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let (name, texture) = (unsafe { text(name, "name") }?, key.open(texture));
        context.size_of(texture)?;
        let playback = context.renderer_mut().playback(key.open(player))?;
        Ok(playback.set_media(name, texture).and_then(|()| playback.set_media_time(name, seconds))?)
    })
}

/// Sets a player's pointer, in pixels from the bottom left. Until this is called, its `iMouse` is the renderer's.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_player_pointer(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
    x: f32,
    y: f32,
    down: VkBool32,
) -> AshfxStatus {
    control(renderer, player, |playback, _| {
        finite(&[x, y], "a pointer").map(|()| playback.set_pointer((x, y), down != 0))
    })
}

/// Presses or releases a key of the keyboard texture, by its JavaScript key code.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_player_key(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
    code: u8,
    down: VkBool32,
) -> AshfxStatus {
    control(renderer, player, |playback, _| {
        playback.set_key(code, down != 0);
        Ok(())
    })
}

/// Stops or resumes a player's clock and buffers. Its Image pass still draws.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_pause_player(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
    paused: VkBool32,
) -> AshfxStatus {
    control(renderer, player, |playback, _| {
        playback.set_paused(paused != 0);
        Ok(())
    })
}

/// Sets the `iTime` of a player's next frame.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_seek_player(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
    seconds: f64,
) -> AshfxStatus {
    control(renderer, player, |playback, _| {
        finite(&[seconds as f32], "a time").map(|()| playback.seek(seconds))
    })
}

/// Goes back to frame 0 at time 0, with empty buffers.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_restart_player(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
) -> AshfxStatus {
    control(renderer, player, |playback, _| {
        playback.restart();
        Ok(())
    })
}

/// What `ashfx_get_player_info` fills in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxPlayerInfo {
    pub struct_size: usize,
    pub name: [c_char; ASHFX_MAX_NAME],
    /// The latest frame's `iTime` and `iFrame`.
    pub time: f64,
    pub frame: i32,
    pub paused: VkBool32,
    /// Those of its passes, in the order that they run, for setting their uniforms. The last is the Image pass's.
    pub shaders: [AshfxShader; 6],
    /// The latest results of Buffer A to D, bottom row first; zero for one that has not run. They stay the player's,
    /// and may be others after the next frame.
    pub buffers: [AshfxSurface; 4],
    pub shader_count: u32,
    /// How many channels read media, supplied or not.
    pub media_count: u32,
}

/// Describes a player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_player_info(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
    info: *mut AshfxPlayerInfo,
) -> AshfxStatus {
    with(renderer, |context, key| {
        let (renderer, player) = (context.renderer_mut(), key.open(player));
        let shaders = renderer.player_shaders(player)?;
        let buffer = |number| renderer.player_buffer(player, PassKind::Buffer(number)).ok().flatten();
        let buffers =
            [0, 1, 2, 3].map(|number| buffer(number).map(|surface| key.seal(surface)).unwrap_or_default());
        let playback = renderer.playback(player)?;
        let described = AshfxPlayerInfo {
            struct_size: 0,
            name: fixed_name(playback.project().name()),
            time: playback.time(),
            frame: playback.frame(),
            paused: playback.is_paused().into(),
            shaders: std::array::from_fn(|index| {
                shaders.get(index).map(|&it| key.seal(it)).unwrap_or_default()
            }),
            buffers,
            shader_count: shaders.len() as u32,
            media_count: playback.media().len() as u32,
        };
        // SAFETY: the contract.
        Ok(unsafe { write(info, described) }?)
    })
}

/// What `ashfx_get_player_media` fills in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxMediaInfo {
    pub struct_size: usize,
    /// What `ashfx_set_player_media` takes.
    pub name: [c_char; ASHFX_MAX_NAME],
    /// What has been supplied for it, or else zero.
    pub texture: AshfxSprite,
    /// The kind of texture that can stand for it.
    pub kind: AshfxTextureKind,
    /// The `iChannel` that it is.
    pub channel: u32,
}

/// Describes one of the channels that read media.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_player_media(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
    index: u32,
    info: *mut AshfxMediaInfo,
) -> AshfxStatus {
    control(renderer, player, |playback, key| {
        let media = nth(playback.media(), index, "media")?;
        let described = AshfxMediaInfo {
            struct_size: 0,
            name: fixed_name(&media.name),
            texture: media.texture.map(|texture| key.seal(texture)).unwrap_or_default(),
            kind: media.texture_kind().into(),
            channel: media.channel.into(),
        };
        // SAFETY: the contract.
        unsafe { write(info, described) }
    })
}

/// Frees a player with its buffers, but not the media that it was given.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_free_player(
    renderer: Option<&mut AshfxRenderer>,
    player: AshfxPlayer,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().free_player(key.open(player))?))
}

//! The arguments that describe a scene, shared by `render` and `play`.

use std::path::PathBuf;

use ashfx::glam::UVec2;

#[derive(clap::Args)]
pub struct Settings {
    /// A .fsh, .shader, .glsl, exported .json, .frag or precompiled .ashfx file
    pub shader: PathBuf,
    /// Which shader to take from a Shadertoy export of many
    #[arg(long, value_name = "NAME_OR_ID")]
    pub name: Option<String>,
    /// The picture that the shader works on [default: a test card]
    #[arg(long, value_name = "IN.png")]
    pub image: Option<PathBuf>,
    /// The size in pixels [default: the image's, or 640x360]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// The time of the first frame, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, allow_negative_numbers = true, value_parser = seconds)]
    pub time: f64,
    /// Sets a uniform of any type from its numbers, flat and tightly packed
    #[arg(long = "set", value_name = "NAME=1,2,3", value_parser = uniform)]
    pub uniforms: Vec<(String, Vec<f64>)>,
    /// Gives a sampler its picture. For Shadertoy, NAME is a channel, such as iChannel0, or a media file's name
    #[arg(long = "texture", value_name = "NAME=FILE", value_parser = texture)]
    pub textures: Vec<(String, PathBuf)>,
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    let sides =
        text.split_once(['x', 'X']).and_then(|(x, y)| Some(UVec2::new(x.parse().ok()?, y.parse().ok()?)));
    sides.filter(|size| size.min_element() > 0).ok_or("give a width and a height from 1, such as 640x360")
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time: &f64| time.is_finite()).ok_or("give a number of seconds, such as 1.5")
}

fn uniform(text: &str) -> Result<(String, Vec<f64>), String> {
    let (name, numbers) =
        text.split_once('=').ok_or("give a name and its numbers, such as u_tint=1,0.5,0")?;
    let number = |word: &str| match word.trim() {
        "true" => Ok(1.0),
        "false" => Ok(0.0),
        word => word.parse().map_err(|_| format!("`{word}` is not a number")),
    };
    Ok((name.to_owned(), numbers.split(',').map(number).collect::<Result<_, _>>()?))
}

fn texture(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, file) = text.split_once('=').ok_or("give a name and a file, such as u_mask=mask.png")?;
    Ok((name.to_owned(), file.into()))
}

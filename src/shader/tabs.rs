//! The tabs of one exported Shadertoy shader, and how they are wired.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::compile::Compile;
use super::source::PassSource;
use super::{
    ChannelFilter, ChannelInput, ChannelSource, ExportedShader, MediaKind, PassKind, ProjectPass,
    ShaderError, Shadertoy, Source, TextureKind,
};

/// The site's and the API's identifiers of the passes that others can read.
const KNOWN_IDS: [(&str, u64, PassKind); 5] = [
    ("4dXGR8", 257, PassKind::Buffer(0)),
    ("XsXGR8", 258, PassKind::Buffer(1)),
    ("4sXGR8", 259, PassKind::Buffer(2)),
    ("XdfGR8", 260, PassKind::Buffer(3)),
    ("4dX3Rr", 41, PassKind::Cubemap),
];
const BUFFERS: u8 = 4;

#[derive(Deserialize)]
struct Tabs {
    renderpass: Vec<Tab>,
}

#[derive(Deserialize)]
struct Tab {
    #[serde(default, rename = "type")]
    kind: Word,
    code: String,
    #[serde(default)]
    inputs: Vec<TabInput>,
    #[serde(default)]
    outputs: Vec<Value>,
}

#[derive(Deserialize)]
struct TabInput {
    channel: Value,
    #[serde(default)]
    id: Value,
    #[serde(default, rename = "type")]
    kind: Word,
    #[serde(default)]
    ctype: Word,
    filepath: Option<String>,
    src: Option<String>,
    #[serde(default)]
    sampler: Value,
}

/// A keyword of the format, in lower case. It is empty if it is absent.
#[derive(Default, Deserialize)]
#[serde(from = "Value")]
struct Word(String);

impl From<Value> for Word {
    fn from(value: Value) -> Self {
        Self(match value {
            Value::Null => String::new(),
            Value::String(text) => text.trim().to_lowercase(),
            other => other.to_string(),
        })
    }
}

impl Word {
    fn or<'a>(&'a self, default: &'a str) -> &'a str {
        if self.0.is_empty() { default } else { &self.0 }
    }
}

/// Tools that rewrite an export turn 2 into 2.0 or "2".
fn whole_number(value: &Value) -> Option<u64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

/// Gives the passes in the order that they run, and the notices.
pub(super) fn import(
    shader: &ExportedShader,
    compile: Compile,
) -> Result<(Vec<ProjectPass>, Vec<String>), ShaderError> {
    let (mut place, mut label) =
        (shader.file.clone(), Path::new(&shader.file).file_stem().unwrap_or_default().to_string_lossy());
    if shader.is_one_of_many {
        (place, label) = (format!("{place}, {}", shader.name()), shader.name().into());
    }
    let refuse = |reason: String| ShaderError::unusable(&place, reason);
    let export = Tabs::deserialize(&shader.json);
    let export = export.map_err(|error| refuse(format!("this is not a Shadertoy export: {error}")))?;
    let drawn = run_order(&export.renderpass).map_err(refuse)?;
    let tab_source = |tab: &str, code: &str| Source::new(format!("{place} ({tab})"), code);
    let common: Vec<_> =
        export.renderpass.iter().filter(|tab| tab.is("common")).map(|tab| &*tab.code).collect();
    let common = (!common.is_empty()).then(|| tab_source("Common", &common.join("\n")));

    let (mut passes, mut notices) = (Vec::new(), Vec::new());
    if export.renderpass.iter().any(|tab| tab.is("sound")) {
        notices.push("The Sound pass is skipped: ashfx plays no audio.".to_owned());
    }
    for &(kind, tab) in &drawn {
        let code = tab_source(&kind.to_string(), &tab.code);
        let mut toy = Shadertoy { common: common.clone(), cubemap: kind == PassKind::Cubemap, ..code.into() };
        let mut inputs: Vec<ChannelInput> = Vec::new();
        for input in &tab.inputs {
            let Some(channel) = (0..4).find(|&it| whole_number(&input.channel) == Some(u64::from(it))) else {
                let channel = &input.channel;
                let reason = format!("{kind} has an input on channel {channel}, but channels are 0 to 3");
                return Err(refuse(reason));
            };
            toy.channels[usize::from(channel)] = input.texture_kind();
            inputs.retain(|earlier| earlier.channel != channel);
            match input.source(&drawn).map_err(refuse)? {
                Some(source) => inputs.push(input.reading(channel, source)),
                None => notices
                    .push(format!("iChannel{channel} of {kind} is left empty: its pass is not in the file.")),
            }
        }
        inputs.sort_by_key(|input| input.channel);
        let program = compile(format!("{label} ({kind})"), vec![PassSource::Shadertoy(toy)])?;
        passes.push(ProjectPass { kind, program, inputs });
    }
    Ok((passes, notices))
}

fn known_pass(id: &Value) -> Option<PassKind> {
    KNOWN_IDS.iter().find(|(site, api, _)| id == site || whole_number(id) == Some(*api)).map(|known| known.2)
}

/// The buffers as the file orders them, Cube A, and the image.
fn run_order(tabs: &[Tab]) -> Result<Vec<(PassKind, &Tab)>, String> {
    let known = ["buffer", "cubemap", "image", "common", "sound"];
    if let Some(odd) = tabs.iter().find(|tab| !known.iter().any(|kind| tab.is(kind))) {
        return Err(format!("a pass of type `{}` is not one of {known:?}", odd.kind.0));
    }
    let of_kind = |kind| tabs.iter().filter(move |tab| tab.is(kind));
    let letter = |tab: &Tab| known_pass(tab.output()).filter(|kind| matches!(kind, PassKind::Buffer(_)));
    let mut unclaimed = (0..BUFFERS)
        .map(PassKind::Buffer)
        .filter(|&kind| !of_kind("buffer").any(|tab| letter(tab) == Some(kind)));
    let mut drawn = Vec::new();
    for tab in of_kind("buffer") {
        let kind = letter(tab).or_else(|| unclaimed.next()).ok_or("a project may have 4 buffers at most")?;
        drawn.push((kind, tab));
    }
    drawn.extend(of_kind("cubemap").map(|tab| (PassKind::Cubemap, tab)));
    drawn.extend(of_kind("image").map(|tab| (PassKind::Image, tab)));
    // A buffer that is listed twice runs twice.
    match of_kind("image").count() {
        0 => Err("it has no Image pass, so there is nothing to show".to_owned()),
        1 => Ok(drawn),
        _ => Err("it has two Image passes; remove one".to_owned()),
    }
}

impl Tab {
    /// The site's earliest shaders have one pass, of no stated type.
    fn is(&self, kind: &str) -> bool {
        self.kind.or("image") == kind
    }

    fn output(&self) -> &Value {
        self.outputs.first().map_or(&Value::Null, |output| &output["id"])
    }
}

impl TabInput {
    fn kind(&self) -> &str {
        self.kind.or(self.ctype.or("texture"))
    }

    fn texture_kind(&self) -> TextureKind {
        match self.kind() {
            "cubemap" => TextureKind::Cube,
            "volume" => TextureKind::Volume,
            _ => TextureKind::Flat,
        }
    }

    /// `None` for a pass that the project lacks.
    fn source(&self, drawn: &[(PassKind, &Tab)]) -> Result<Option<ChannelSource>, String> {
        let writes_it = |(kind, tab): &&(PassKind, &Tab)| {
            tab.is(self.kind()) && (*tab.output() == self.id || known_pass(&self.id) == Some(*kind))
        };
        let pass = drawn.iter().find(writes_it).map(|(kind, _)| ChannelSource::Pass(*kind));
        let kind = match self.kind() {
            "buffer" => return Ok(pass),
            "cubemap" if pass.is_some() || known_pass(&self.id) == Some(PassKind::Cubemap) => {
                return Ok(pass);
            }
            "keyboard" => return Ok(Some(ChannelSource::Keyboard)),
            "texture" => MediaKind::Texture,
            "cubemap" => MediaKind::Cubemap,
            "volume" => MediaKind::Volume,
            "video" | "webcam" => MediaKind::Video,
            "music" | "musicstream" | "mic" => MediaKind::Audio,
            other => {
                return Err(format!("channel {} has an input of the unknown type `{other}`", self.channel));
            }
        };
        let name = self.filepath.as_deref().or(self.src.as_deref()).unwrap_or(self.kind()).to_owned();
        Ok(Some(ChannelSource::Media { kind, name }))
    }

    fn reading(&self, channel: u8, source: ChannelSource) -> ChannelInput {
        let [filter, wrap, vflip] =
            ["filter", "wrap", "vflip"].map(|key| Word::from(self.sampler[key].clone()));
        let filter = match filter.or("linear") {
            _ if source == ChannelSource::Keyboard => ChannelFilter::Nearest,
            "nearest" => ChannelFilter::Nearest,
            "mipmap" => ChannelFilter::Mipmap,
            _ => ChannelFilter::Linear,
        };
        let picture = matches!(source, ChannelSource::Media { kind, .. } if kind != MediaKind::Audio);
        let (repeat, vflip) = (wrap.0 == "repeat", picture && vflip.0 == "true");
        ChannelInput { channel, source, filter, repeat, vflip }
    }
}

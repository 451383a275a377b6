//! What each dialect puts around the author's text.

use super::super::preprocess::{Files, Kind, Macros, Token, preprocess, tokenise};
use super::super::tree::{Module, Stage, Type};
use super::super::{Result, Span};
use super::parse;
use crate::shader::source::PassSource;
use crate::shader::{Shadertoy, Source};

const SHARED: &str = include_str!("preambles/shared.glsl");
const GAMEMAKER: &str = include_str!("preambles/gamemaker.glsl");
const GAMEMAKER_VERTEX: &str = include_str!("preambles/gamemaker.vsh");
const GAMEMAKER_FRAGMENT: &str = include_str!("preambles/gamemaker.fsh");
/// Any index of a sampler array works as it is, so it needs no mark.
const VULKAN: &str =
    "#undef GL_ES\n#undef _YY_GLSLES_\n#define VULKAN 100\n#define nonuniformEXT(index) (index)\n";
const VULKAN_VERTEX: &str = "uniform int gl_VertexIndex, gl_InstanceIndex;\n";
const PASS_THROUGH: &str = include_str!("preambles/pass-through.vsh");
const SHADERTOY_VERTEX: &str = include_str!("preambles/shadertoy.vsh");
const SHADERTOY_FRAGMENT: &str = include_str!("preambles/shadertoy.fsh");

/// The name that built-in text goes by in a message.
const BUILT_IN: &str = "<built in>";

/// Parses one stage of a pass, adding its text to `sources`, which spans refer to.
pub fn parse_stage(pass: &PassSource, stage: Stage, sources: &mut Vec<Source>) -> Result<Module> {
    let built_in = |text| Source::new(BUILT_IN, text);
    let (version, author) = match (pass, stage) {
        (PassSource::Shadertoy(toy), Stage::Fragment) => return parse_shadertoy(toy, sources),
        (PassSource::Shadertoy(_), Stage::Vertex) => (100, Some(built_in(SHADERTOY_VERTEX))),
        (PassSource::GameMaker { vertex, .. }, Stage::Vertex) => (100, vertex.clone()),
        (PassSource::GameMaker { fragment, .. }, Stage::Fragment) => (100, Some(fragment.clone())),
        (PassSource::Vulkan { vertex, .. }, Stage::Vertex) => (450, vertex.clone()),
        (PassSource::Vulkan { fragment, .. }, Stage::Fragment) => (450, Some(fragment.clone())),
    };
    let own = if stage == Stage::Vertex { GAMEMAKER_VERTEX } else { GAMEMAKER_FRAGMENT };
    let vulkan = if version == 450 { VULKAN } else { "" };
    let indices = if (version, stage) == (450, Stage::Vertex) { VULKAN_VERTEX } else { "" };
    let preamble = format!("#define __VERSION__ {version}\n{SHARED}{GAMEMAKER}{own}{vulkan}{indices}");
    let author = author.unwrap_or_else(|| built_in(PASS_THROUGH));
    let [preamble, author] = read(&preamble, &[&author], version, sources)?;
    let as_hlsl = |span: Span| span.problem("this is HLSL; ashfx takes GLSL ES shaders only");
    parse(&preamble, &author, stage).map_err(|problem| hlsl_evidence(&author).map_or(problem, as_hlsl))
}

fn parse_shadertoy(toy: &Shadertoy, sources: &mut Vec<Source>) -> Result<Module> {
    let files: Vec<_> = toy.common.iter().chain([&toy.code]).collect();
    let mut channels = toy.channels.map(Type::Sampler);
    // A lone file has no other way to say that a channel is a cube map or a volume.
    for source in files.iter().filter(|source| source.text().contains("uniform")) {
        for pair in tokenise(source.text(), 0, true).unwrap_or_default().windows(2) {
            let channel = pair[1].text.strip_prefix("iChannel").and_then(|digit| digit.parse::<usize>().ok());
            if let (Some(ty @ Type::Sampler(_)), Some(channel @ 0..4)) = (Type::named(&pair[0].text), channel)
                && ty != Type::Sampler(Default::default())
            {
                channels[channel] = ty;
            }
        }
    }
    let mentions = |word| files.iter().any(|source| source.text().contains(word));
    let entry = match toy.cubemap {
        true => "_CUBEMAP",
        false if mentions("gl_FragColor") && !mentions("mainImage") => "_BARE_MAIN",
        false => "_IMAGE",
    };
    let mut preamble = format!("#define __VERSION__ 300\n#define {entry}\n");
    preamble
        .extend(channels.iter().enumerate().map(|(number, ty)| format!("#define _CHANNEL{number} {ty}\n")));
    preamble.extend([SHARED, SHADERTOY_FRAGMENT, "#undef ", entry, "\n"]);
    preamble.extend((0..channels.len()).map(|number| format!("#undef _CHANNEL{number}\n")));
    let [preamble, author] = read(&preamble, &files, 300, sources)?;
    parse(&preamble, &author, Stage::Fragment)
}

/// Preprocesses a preamble, and then the author's files as one text.
fn read(preamble: &str, files: &[&Source], version: u32, all: &mut Vec<Source>) -> Result<[Vec<Token>; 2]> {
    let (mut macros, mut reader) = (Macros::default(), Files::new(all, version > 100));
    let mut read = |files: &[&Source], built_in| -> Result<_> {
        let mut tokens: Vec<Token> = Vec::new();
        for &source in files {
            tokens.pop();
            tokens.extend(reader.read(source)?);
        }
        let mut output = preprocess(&tokens, &mut macros, &mut reader, built_in)?;
        output.extend(tokens.pop_if(|last| last.kind == Kind::End));
        Ok(output)
    };
    Ok([read(&[&Source::new(BUILT_IN, preamble)], true)?, read(files, false)?])
}

/// A word that only HLSL has, in text that failed to parse.
fn hlsl_evidence(tokens: &[Token]) -> Option<Span> {
    let semantic =
        |text: &str| ["SV_", "TEXCOORD", "POSITION", "COLOR0"].iter().any(|start| text.starts_with(start));
    let evident = |pair: &&[Token]| match &*pair[0].text {
        ":" => semantic(&pair[1].text),
        "cbuffer" | "Texture2D" | "SamplerState" => pair[1].kind == Kind::Word,
        _ => false,
    };
    let glsl = tokens.iter().any(|token| token.text.starts_with("gl_"));
    tokens.windows(2).find(evident).filter(|_| !glsl).map(|pair| pair[0].span)
}

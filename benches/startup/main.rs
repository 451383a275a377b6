//! Times a start with many shaders, from a device to a finished first frame, with empty and with filled
//! caches, and then the first use of shaders in mid-game. Each is a process of its own.

mod first_use;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Result, ensure};
use ashfx::image::{Rgba, RgbaImage};
use ashfx::shader::compiler_has_started;
use ashfx::{Device, DeviceOptions, OutputOptions, Renderer, RendererOptions, SpriteOptions};
use clap::Parser;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const COLUMNS: u32 = 40;
const SIDE: u32 = 32;

/// Prints the milliseconds from device creation to a finished first frame, cold and warm.
#[derive(Parser)]
struct Arguments {
    /// How many distinct shaders the frame uses
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=880))]
    shaders: u32,
    /// How many warm starts to take the median of
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Times only the first uses in mid-game
    #[arg(long)]
    first_use: bool,
    /// Makes one start, with the shaders and caches in this folder
    #[arg(long, hide = true)]
    start_in: Option<PathBuf>,
    #[arg(long, hide = true, default_value_t = 0)]
    threads: u32,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// In milliseconds.
#[derive(Serialize, Deserialize)]
struct Start {
    device_name: String,
    device: f64,
    /// Making the renderer, loading shaders, making pipelines and submitting, and waiting for the GPU.
    steps: [f64; 4],
    save: f64,
    /// Dropping the renderer.
    end: f64,
    compiled: bool,
}

impl Start {
    fn total(&self) -> f64 {
        self.steps.iter().sum()
    }
}

fn main() -> Result<()> {
    let Arguments { shaders, runs, first_use, start_in, threads, .. } = Arguments::parse();
    match start_in {
        Some(folder) if first_use => {
            println!("{}", serde_json::to_string(&first_use::run(&folder, threads)?)?)
        }
        Some(folder) => println!("{}", serde_json::to_string(&start(&folder, shaders, threads)?)?),
        None if first_use => print_first_uses()?,
        None => print_starts(shaders, runs).and_then(|()| print_first_uses())?,
    }
    Ok(())
}

fn print_first_uses() -> Result<()> {
    let run = |threads| -> Result<Vec<first_use::FirstUse>> {
        in_new_process(folder_of(first_use::SHADERS)?.path(), "--first-use", threads)
    };
    println!(
        "\n| First use, CPU ms | First frame | Next | First, one thread | Bytes that change later | By at most |"
    );
    println!("|---|{}", "--:|".repeat(5));
    for (usual, alone) in run(0)?.into_iter().zip(run(1)?) {
        let first_use::FirstUse { work, first, next, changed: (count, most) } = usual;
        println!("| {work} | {first:.2} | {next:.2} | {:.1} | {count} | {most} |", alone.first);
    }
    Ok(())
}

fn folder_of(shaders: u32) -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    (0..shaders).try_for_each(|index| fs::write(path_of(folder.path(), index), source_of(index)))?;
    Ok(folder)
}

fn print_starts(shaders: u32, runs: u32) -> Result<()> {
    let mut rows = Vec::new();
    for (threads, label) in [(0, "all cores"), (1, "one thread")] {
        let folder = folder_of(shaders)?;
        let again = || in_new_process::<Start>(folder.path(), &format!("--shaders={shaders}"), threads);
        rows.push((format!("cold, {label}"), again()?));
        let mut warm = (0..runs).map(|_| again()).collect::<Result<Vec<_>>>()?;
        ensure!(warm.iter().all(|start| !start.compiled), "a warm start ran the shader compiler");
        warm.sort_by(|a, b| a.total().total_cmp(&b.total()));
        rows.push((format!("warm, {label}"), warm.swap_remove(warm.len() / 2)));
    }

    println!("{shaders} shaders on {}, in milliseconds\n", rows[0].1.device_name);
    println!(
        "| Start | First frame | Renderer | Shaders | Pipelines, submit | GPU | Before: device | After: save | Drop |"
    );
    println!("|---|{}", "--:|".repeat(8));
    for (label, start) in rows {
        let figures =
            [[start.total()].as_slice(), &start.steps, &[start.device, start.save, start.end]].concat();
        println!("| {label} |{}", figures.iter().map(|ms| format!(" {ms:.1} |")).collect::<String>());
    }
    Ok(())
}

fn path_of(folder: &Path, index: u32) -> PathBuf {
    folder.join(format!("effect{index}.fsh"))
}

/// What shader `index` writes to red and green, which proves that it ran.
fn mark_of(index: u32) -> [u8; 2] {
    [(index % 32 * 8) as u8, (index / 32 * 8) as u8]
}

/// A wobble, a few taps and a tint: the size of a typical sprite effect.
fn source_of(index: u32) -> String {
    let ([red, green], taps) = (mark_of(index), 2 + index % 7);
    format!(
        "varying vec2 v_vTexcoord; varying vec4 v_vColour;
        uniform float u_time; uniform vec2 u_step; uniform vec3 u_tint;
        void main() {{
            vec2 uv = v_vTexcoord + u_step * sin(u_time + v_vTexcoord.yx * {index}.5);
            vec3 sum = vec3(0.0);
            for (int i = 0; i < {taps}; i++) sum += texture2D(gm_BaseTexture, uv + u_step * float(i)).rgb;
            float light = dot(mix(sum / {taps}.0, u_tint, 0.25), vec3(0.299, 0.587, 0.114));
            gl_FragColor = v_vColour * vec4({red}.0 / 255.0, {green}.0 / 255.0, smoothstep(0.0, 1.0, light), 1.0);
        }}"
    )
}

fn in_new_process<T: DeserializeOwned>(folder: &Path, work: &str, threads: u32) -> Result<T> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("--start-in").arg(folder).args([work, &format!("--threads={threads}")]);
    // The drivers' own caches would otherwise make a cold start warm.
    for variable in ["__GL_SHADER_DISK_CACHE_PATH", "MESA_SHADER_CACHE_DIR"] {
        command.env(variable, folder);
    }
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "a start failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn start(folder: &Path, shaders: u32, compile_threads: u32) -> Result<Start> {
    let mut last = Instant::now();
    let mut lap = || std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64() * 1e3;
    let device = Device::new(DeviceOptions::default())?;
    let device_time = lap();

    let options =
        RendererOptions { cache_dir: Some(folder.join("cache")), compile_threads, ..Default::default() };
    let mut renderer = Renderer::new(&device, options)?;
    let output = renderer.add_offscreen((1280, 720), OutputOptions::default())?;
    let art = RgbaImage::from_pixel(SIDE, SIDE, Rgba([200; 4]));
    let sprite = renderer.create_sprite(&art, SpriteOptions::default())?;
    let making = lap();

    let loaded =
        renderer.load_shaders(&(0..shaders).map(|index| path_of(folder, index)).collect::<Vec<_>>())?;
    let loading = lap();

    let corner_of = |index: u32| (index % COLUMNS * SIDE, index / COLUMNS * SIDE);
    let mut frame = renderer.begin_frame()?;
    let mut canvas = frame.canvas();
    for (index, shader) in (0..).zip(loaded) {
        let (x, y) = corner_of(index);
        canvas.set_shader(shader);
        canvas.draw(sprite.at((x as f32, y as f32)));
    }
    frame.present()?;
    let submitting = lap();
    renderer.wait_until_idle()?;
    let steps = [making, loading, submitting, lap()];
    renderer.save_cache()?;
    let save = lap();

    let picture = renderer.read_output(output)?;
    for index in 0..shaders {
        let (x, y) = corner_of(index);
        let [red, green, ..] = <[u8; 4]>::from(ashfx::Colour::from(picture.value(x, y)));
        ensure!([red, green] == mark_of(index), "shader {index} drew the wrong colour");
    }
    lap();
    drop(renderer);
    Ok(Start {
        end: lap(),
        device_name: device.name(),
        device: device_time,
        steps,
        save,
        compiled: compiler_has_started(),
    })
}

//! A control for each uniform that a shader declares.

use std::ops::RangeInclusive;

use ashfx::shader::{Scalar, UniformInfo, UniformType};
use ashfx::{Renderer, Result, Shader};
use egui::{Slider, SliderClamping, Ui};

pub struct Control {
    shader: Shader,
    pub info: UniformInfo,
    numbers: Vec<f64>,
    range: RangeInclusive<f64>,
    /// `Some` for a uniform that seems to be a time.
    follows_clock: Option<bool>,
}

impl Control {
    pub fn for_each_uniform(renderer: &mut Renderer, shader: Shader) -> Result<Vec<Self>> {
        let uniforms = renderer.program(shader)?.interface().uniforms.clone();
        uniforms.into_iter().map(|info| Self::new(renderer, shader, info)).collect()
    }

    fn new(renderer: &mut Renderer, shader: Shader, info: UniformInfo) -> Result<Self> {
        let numbers = renderer.get_uniform(shader, &info.name)?;
        // A shader states no ranges, so they are guessed from the first values. Any number can be typed.
        let least = if info.ty.scalar == Scalar::Float { 1.0 } else { 10.0 };
        let reach = numbers.iter().fold(least, |reach: f64, number| reach.max(2.0 * number.abs()));
        let range = if numbers.iter().any(|&number| number < 0.0) { -reach..=reach } else { 0.0..=reach };
        let is_time = info.ty.scalar == Scalar::Float && numbers.len() == 1 && is_named(&info, &["time"]);
        Ok(Self { shader, info, numbers, range, follows_clock: is_time.then_some(true) })
    }

    pub fn apply(&mut self, renderer: &mut Renderer) -> Result<()> {
        if self.follows_clock == Some(true) {
            self.numbers[0] = (f64::from(renderer.inputs().time) * 1e3).round() / 1e3;
        }
        renderer.set_uniform(self.shader, &self.info.name, &self.numbers)
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let (ty, is_colour) = (self.info.ty, is_named(&self.info, &["col", "tint"]));
        // One row for each element of an array, or each column of a matrix.
        let rows = |ui: &mut Ui| {
            for row in self.numbers.chunks_mut(ty.rows.into()) {
                match ty {
                    UniformType { scalar: Scalar::Float, rows: 3 | 4, columns: 1 } if is_colour => {
                        colour(ui, row)
                    }
                    _ => row.iter_mut().for_each(|value| number(ui, ty.scalar, value, self.range.clone())),
                }
            }
        };
        if self.info.components() > 4 {
            ui.collapsing(format!("{} numbers", self.info.components()), rows);
        } else {
            ui.vertical(rows);
        }
        if let Some(follows) = &mut self.follows_clock {
            ui.checkbox(follows, "clock");
        }
    }
}

fn is_named(info: &UniformInfo, words: &[&str]) -> bool {
    words.iter().any(|word| info.name.to_lowercase().contains(word))
}

fn number(ui: &mut Ui, scalar: Scalar, value: &mut f64, range: RangeInclusive<f64>) {
    if scalar == Scalar::Bool {
        let mut on = *value != 0.0;
        ui.checkbox(&mut on, "");
        *value = on.into();
        return;
    }
    let slider = Slider::new(value, range).clamping(SliderClamping::Never);
    ui.add(if scalar == Scalar::Float { slider } else { slider.integer() });
}

fn colour(ui: &mut Ui, values: &mut [f64]) {
    let mut bytes = [0, 1, 2].map(|channel| (values[channel] * 255.0).round() as u8);
    if ui.color_edit_button_srgb(&mut bytes).changed() {
        values.iter_mut().zip(bytes).for_each(|(value, byte)| *value = f64::from(byte) / 255.0);
    }
    if let Some(alpha) = values.get_mut(3) {
        ui.add(Slider::new(alpha, 0.0..=1.0).text("alpha"));
    }
}

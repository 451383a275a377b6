//! Draws the frame times of the headline scenes as bars.

use crate::common::run::Measurement;
use crate::common::scene::Kind;

const PANELS: [(Kind, &str); 4] = [
    (Kind::Swarm, "sprites, one texture"),
    (Kind::Pages, "sprites, eight textures in turn"),
    (Kind::Effects, "sprites, each with its own uniforms"),
    (Kind::Post, "post-process shaders in a chain"),
];
const PANEL_WIDTH: usize = 430;
const PANEL_HEIGHT: usize = 175;
const LABEL_WIDTH: usize = 120;
const LONGEST_BAR: f64 = 240.0;
const ROW: usize = 21;

/// An SVG document. Each panel has a scale of its own.
pub fn svg(measurements: &[Measurement]) -> String {
    let device = measurements.first().map_or("", |measured| &measured.device).replace(['<', '>', '&'], "");
    let (width, height) = (2 * PANEL_WIDTH, 2 * PANEL_HEIGHT + 30);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' width='{width}'>\n\
         <g font-family='sans-serif' font-size='13' fill='#d8dbe6' stroke='none'>\n\
         <rect width='{width}' height='{height}' rx='8' fill='#151827'/>\n\
         <text x='16' y='{}' fill='#8d93ad'>Milliseconds a frame at 1920x1080 on {device}. Shorter is faster.</text>\n",
        height - 14
    );
    for (index, (kind, title)) in PANELS.into_iter().enumerate() {
        let mut bars: Vec<_> = measurements.iter().filter(|measured| measured.scene == kind).collect();
        bars.sort_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms));
        let Some(slowest) = bars.last() else { continue };
        let (left, top) = (index % 2 * PANEL_WIDTH, index / 2 * PANEL_HEIGHT + 28);
        svg += &format!(
            "<text x='{}' y='{top}' font-weight='bold'>{} {title}</text>\n",
            left + 16,
            slowest.count
        );
        for (row, Measurement { renderer, frame_ms, .. }) in bars.iter().enumerate() {
            let (x, y) = (left + LABEL_WIDTH, top + (row + 1) * ROW + 2);
            let length = (LONGEST_BAR * frame_ms / slowest.frame_ms).max(1.0);
            let colour = if renderer.starts_with("ashfx") { "#ff8a4c" } else { "#596080" };
            svg += &format!(
                "<text x='{}' y='{y}' text-anchor='end'>{renderer}</text>\
                 <rect x='{x}' y='{}' width='{length:.1}' height='14' fill='{colour}'/>\
                 <text x='{:.0}' y='{y}'>{frame_ms:.2}</text>\n",
                x - 8,
                y - 12,
                x as f64 + length + 6.0,
            );
        }
    }
    svg + "</g></svg>\n"
}

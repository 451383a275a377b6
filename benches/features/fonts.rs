//! Many fonts at once. Times are from loading the first until the GPU has drawn a label in each.

use anyhow::Result;
use ashfx::FontOptions;

use crate::stopwatch::{SCREEN, Stopwatch};

pub fn run(stopwatch: &Stopwatch) -> Result<()> {
    let file = egui::FontDefinitions::default().font_data["Hack"].font.to_vec();
    for (work, text) in
        [("fonts, with a label each", "Goblin"), ("fonts that all lack a character", "Goblin 鬼")]
    {
        for count in stopwatch.counts(100) {
            let times = stopwatch.once(
                |renderer| {
                    // Pipelines are made before the clock starts.
                    let (target, font) = (renderer.create_surface(SCREEN)?, renderer.default_font());
                    renderer.canvas_on(target).draw(font.text(text));
                    Ok((target, vec![file.clone(); count]))
                },
                |renderer, (target, files)| {
                    let fonts =
                        files.into_iter().map(|file| renderer.create_font(file, FontOptions::default()));
                    let fonts = fonts.collect::<Result<Vec<_>, _>>()?;
                    renderer.canvas_on(target).draw_all(fonts.iter().map(|font| font.text(text)));
                    Ok(())
                },
            )?;
            stopwatch.report(work, count, times);
        }
    }
    Ok(())
}

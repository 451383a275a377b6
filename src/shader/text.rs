//! Reading a text file, however it was saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{ShaderError, Source};

impl Source {
    /// Reads a file of UTF-8, or of UTF-16 with a byte order mark. Other bytes may appear in comments.
    ///
    /// The files that it includes are read too, each from the folder of the file that names it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ShaderError> {
        Self::read_at_most(path.as_ref(), Self::MAX_BYTES).map(Self::with_includes_on_disk)
    }

    pub(super) fn read_at_most(path: &Path, most: usize) -> Result<Self, ShaderError> {
        let refuse = |reason: &str| Err(ShaderError::unusable(path.display(), reason));
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(most as u64 + 1).read_to_end(&mut bytes));
        if read.map_err(ShaderError::reading(path))? > most {
            return refuse(&format!("such a file may have {most} bytes at most"));
        }
        // Code starts with ASCII, which has zero bytes only in these encodings.
        match bytes[..] {
            [0xFF, 0xFE, 0, 0, ..]
            | [0, 0, 0xFE, 0xFF, ..]
            | [1..=0xFF, 0, 0, 0, ..]
            | [0, 0, 0, 1..=0xFF, ..] => {
                return refuse("this is UTF-32; save it as UTF-8");
            }
            [1..=0xFF, 0, 1..=0xFF, 0, ..] | [0, 1..=0xFF, 0, 1..=0xFF, ..] => {
                return refuse("this is UTF-16 without a byte order mark; save it as UTF-8");
            }
            _ => {}
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self::new(path.to_string_lossy(), text);
        Ok(if malformed { Self::new(source.name(), without_false_splices(source.text())) } else { source })
    }
}

/// In Shift JIS, GBK and Big5 a character's second byte can be that of a backslash. At the end of a
/// comment it would join the next line to the comment.
fn without_false_splices(text: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| match line.strip_suffix("\\\n") {
        Some(before) if before.ends_with(|last: char| !last.is_ascii()) => [before, "\n"],
        _ => [line, ""],
    });
    lines.flatten().collect()
}

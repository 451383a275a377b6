//! Gives back the memory of a vector that one large frame made large.

/// Goes with a vector that is refilled for each recording, and counts how long that has been mostly empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shrinker(u32);

impl Shrinker {
    const KEPT_BYTES: usize = 1 << 20;
    const PATIENCE: u32 = 120;

    /// Empties the vector, and shrinks it to a power of two if it has long been under a quarter full.
    pub fn clear<T>(&mut self, vector: &mut Vec<T>) {
        let wanted = vector.len().max(Self::KEPT_BYTES / size_of::<T>());
        self.0 = if vector.capacity() > 4 * wanted { self.0 + 1 } else { 0 };
        vector.clear();
        if self.0 >= Self::PATIENCE {
            vector.shrink_to(wanted.next_power_of_two());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_lull_shrinks_a_vector() {
        let (mut shrinker, mut vector) = (Shrinker::default(), Vec::new());
        let mut capacity_after = |lengths: &[usize]| {
            for &length in lengths {
                vector.resize(length, 0u8);
                shrinker.clear(&mut vector);
            }
            vector.capacity()
        };
        for _ in 0..2 {
            capacity_after(&[16 << 20]);
            assert_eq!(capacity_after(&[100; 119]), 16 << 20);
        }
        assert_eq!(capacity_after(&[100]), Shrinker::KEPT_BYTES);
    }
}

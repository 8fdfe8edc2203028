//! Seeded random numbers, which survive reloads and are the same in the editor and the game.

use std::ops::{Range, RangeInclusive};

use glam::Vec3;

use super::Context;

/// A range that [`Context::random_range`] can draw from.
pub trait RandomRange<T> {
    #[doc(hidden)]
    fn draw(self, cx: &Context<'_>) -> T;
}

impl Context<'_> {
    /// 64 random bits, by SplitMix64.
    pub fn random_bits(&self) -> u64 {
        let state = self.state.random.get().wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.state.random.set(state);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number from 0 up to, but not including, 1.
    pub fn random(&self) -> f32 {
        (self.random_bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// A number in a range: `cx.random_range(1..=6)`, `cx.random_range(-1.0..1.0)`.
    ///
    /// # Panics
    /// If a range of integers is empty.
    #[track_caller]
    pub fn random_range<T>(&self, range: impl RandomRange<T>) -> T {
        range.draw(self)
    }

    /// True with the given probability.
    pub fn chance(&self, probability: f32) -> bool {
        self.random() < probability
    }

    /// A vector of length one, in any direction.
    pub fn random_direction(&self) -> Vec3 {
        let height = self.random_range(-1.0..=1.0_f32);
        let around = glam::Vec2::from_angle(self.random() * std::f32::consts::TAU);
        (around * (1.0 - height * height).sqrt()).extend(height)
    }

    #[track_caller]
    fn random_integer(&self, first: i128, last: i128) -> i128 {
        assert!(first <= last, "cannot draw from an empty range");
        first + ((u128::from(self.random_bits()) * (last - first + 1) as u128) >> 64) as i128
    }
}

impl RandomRange<f32> for RangeInclusive<f32> {
    fn draw(self, cx: &Context<'_>) -> f32 {
        self.start() + (self.end() - self.start()) * cx.random()
    }
}

impl RandomRange<f32> for Range<f32> {
    fn draw(self, cx: &Context<'_>) -> f32 {
        // Rounding can land on the end.
        Some((self.start..=self.end).draw(cx))
            .filter(|&number| number != self.end)
            .unwrap_or(self.start)
    }
}

macro_rules! integer_ranges {
    ($($ty:ty)*) => {$(
        impl RandomRange<$ty> for Range<$ty> {
            #[track_caller]
            fn draw(self, cx: &Context<'_>) -> $ty {
                cx.random_integer(self.start as i128, self.end as i128 - 1) as $ty
            }
        }

        impl RandomRange<$ty> for RangeInclusive<$ty> {
            #[track_caller]
            fn draw(self, cx: &Context<'_>) -> $ty {
                cx.random_integer(*self.start() as i128, *self.end() as i128) as $ty
            }
        }
    )*};
}

integer_ranges!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

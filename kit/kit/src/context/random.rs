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
    #[doc = example!("let seed_of_the_level = cx.random_bits();")]
    pub fn random_bits(&self) -> u64 {
        let state = self.state.random.get().wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.state.random.set(state);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number from 0 up to, but not including, 1.
    #[doc = example!("let grey = cx.random();")]
    pub fn random(&self) -> f32 {
        (self.random_bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// A number in a range.
    ///
    /// ```
    /// # fn example(cx: &tenon_kit::Context) {
    /// let name = ["Ada", "Bo"][cx.random_range(0..2)];
    /// let two_dice = cx.random_range(1..=6) + cx.random_range(1..=6);
    /// cx.debug_text(tenon_kit::glam::vec3(cx.random_range(-1.0..1.0), 0.0, 0.0), name, Default::default());
    /// # }
    /// ```
    ///
    /// # Panics
    /// If a range of integers is empty.
    #[track_caller]
    pub fn random_range<T>(&self, range: impl RandomRange<T>) -> T {
        range.draw(self)
    }

    /// True with the given probability.
    #[doc = example!("let harm = if cx.chance(0.1) { 20 } else { 10 };")]
    pub fn chance(&self, probability: f32) -> bool {
        self.random() < probability
    }

    /// A vector of length one, in any direction.
    #[doc = example!("cx.set_velocity(other, cx.random_direction() * 5.0);")]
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

/// A number that can be drawn from a range. One impl for each kind of range, over this trait, lets
/// the compiler infer the type of `0..2` from its use.
pub trait Number: Sized {
    #[track_caller]
    fn between(cx: &Context<'_>, first: Self, end: Self, includes_end: bool) -> Self;
}

impl<T: Number> RandomRange<T> for Range<T> {
    #[track_caller]
    fn draw(self, cx: &Context<'_>) -> T {
        T::between(cx, self.start, self.end, false)
    }
}

impl<T: Number> RandomRange<T> for RangeInclusive<T> {
    #[track_caller]
    fn draw(self, cx: &Context<'_>) -> T {
        let (first, last) = self.into_inner();
        T::between(cx, first, last, true)
    }
}

impl Number for f32 {
    fn between(cx: &Context<'_>, first: Self, end: Self, includes_end: bool) -> Self {
        let number = first + (end - first) * cx.random();
        // Rounding can land on the end.
        if number == end && !includes_end {
            first
        } else {
            number
        }
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Number for $ty {
            fn between(cx: &Context<'_>, first: Self, end: Self, includes_end: bool) -> Self {
                cx.random_integer(first as i128, end as i128 - i128::from(!includes_end)) as $ty
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

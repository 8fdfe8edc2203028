//! Counts seconds down.

use tenon_schema::{Attribute, FieldInfo, Range, Shape, Shapes};

/// Waits for a time, once or again and again. As a field, it survives reloads.
///
/// ```
/// use tenon_kit::Timer;
///
/// let mut fuse = Timer::after(1.0);
/// assert!(!fuse.tick(0.75));
/// assert!(fuse.tick(0.75));
/// assert!(!fuse.tick(0.75));
///
/// let mut gun = Timer::every(0.25);
/// assert_eq!(gun.ticks(0.6), 2);
/// assert_eq!(gun.ticks(0.2), 1);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timer {
    /// `None` once it has run out. That is the default.
    left: Option<f32>,
    /// 0 if it fires only once.
    period: f32,
}

impl Timer {
    /// Fires once, after so many seconds.
    pub fn after(seconds: f32) -> Self {
        Self {
            left: Some(seconds),
            period: 0.0,
        }
    }

    /// Fires every so many seconds, without drifting.
    ///
    /// # Panics
    /// Unless `seconds` is above 0.
    #[track_caller]
    pub fn every(seconds: f32) -> Self {
        assert!(seconds > 0.0, "a timer cannot fire every {seconds} s");
        Self {
            left: Some(seconds),
            period: seconds,
        }
    }

    /// Lets `dt` seconds pass, and returns whether it fired.
    #[inline]
    pub fn tick(&mut self, dt: f32) -> bool {
        self.left.is_some() && self.ticks(dt) > 0
    }

    /// Lets `dt` seconds pass, and returns how often it fired.
    pub fn ticks(&mut self, dt: f32) -> u32 {
        let Some(left) = &mut self.left else { return 0 };
        *left -= dt;
        if *left > 0.0 {
            return 0;
        }
        if self.period == 0.0 {
            self.left = None;
            return 1;
        }
        let fired = (-*left / self.period).floor() + 1.0;
        *left += fired * self.period;
        fired as u32
    }

    /// The seconds until it next fires, or `None` if it never will.
    #[inline]
    pub fn left(&self) -> Option<f32> {
        self.left
    }
}

const fn seconds<T: Attribute>(name: &'static str, tooltip: &'static str) -> FieldInfo {
    FieldInfo {
        tooltip,
        unit: "s",
        range: Some(Range {
            min: Some(0.0),
            max: None,
            excludes_max: false,
        }),
        ..FieldInfo::attribute::<T>(name)
    }
}

const PARTS: [FieldInfo; 2] = [
    seconds::<Option<f32>>(
        "left",
        "The time until it fires. Without one, it is stopped.",
    ),
    seconds::<f32>("period", "The time between firings, or 0 to fire once."),
];

impl Attribute for Timer {
    fn shape(shapes: &mut Shapes) -> Shape {
        // Scenes and saved games hold a pair, which a struct would not read. So the shape stays a
        // pair, and a definition beside it tells forms what to call the two parts.
        shapes.define_struct::<Self>("tenon::Timer", &PARTS);
        <(Option<f32>, f32)>::shape(shapes)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        (self.left, self.period).pack(out);
    }

    fn unpack(input: &mut &[u8]) -> Self {
        let (left, period) = Attribute::unpack(input);
        Self { left, period }
    }
}

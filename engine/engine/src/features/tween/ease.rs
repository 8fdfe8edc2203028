//! The easing curves. They use libm, so the editor and the game get the same bits.

use std::f32::consts::{FRAC_PI_2, TAU};

use tenon_schema::Ease;

/// How far a change has come, at `time` from 0 to 1.
#[inline(always)]
pub(super) fn eased(ease: Ease, time: f32) -> f32 {
    macro_rules! curves {
        ($($curve:expr => $in:ident $out:ident $in_out:ident;)*) => {
            match ease {
                Ease::Linear => time,
                $(
                    Ease::$in => $curve(time),
                    Ease::$out => 1.0 - $curve(1.0 - time),
                    Ease::$in_out if time < 0.5 => $curve(2.0 * time) / 2.0,
                    Ease::$in_out => 1.0 - $curve(2.0 - 2.0 * time) / 2.0,
                )*
            }
        };
    }
    curves! {
        sine => InSine OutSine InOutSine;
        quad => InQuad OutQuad InOutQuad;
        cubic => InCubic OutCubic InOutCubic;
        expo => InExpo OutExpo InOutExpo;
        back => InBack OutBack InOutBack;
        elastic => InElastic OutElastic InOutElastic;
        bounce => InBounce OutBounce InOutBounce;
    }
}

fn sine(time: f32) -> f32 {
    1.0 - libm::cosf(time * FRAC_PI_2)
}

fn quad(time: f32) -> f32 {
    time * time
}

fn cubic(time: f32) -> f32 {
    time * time * time
}

/// Ten doublings, lowered to start at 0.
fn expo(time: f32) -> f32 {
    (libm::exp2f(10.0 * time) - 1.0) / 1023.0
}

/// It first goes a tenth of the way backwards.
fn back(time: f32) -> f32 {
    const PULL: f32 = 1.70158;
    time * time * ((PULL + 1.0) * time - PULL)
}

fn elastic(time: f32) -> f32 {
    const PERIOD: f32 = 0.3;
    expo(time) * libm::cosf((1.0 - time) * TAU / PERIOD)
}

/// A fall and three bounces, each half as long as the last, run backwards.
fn bounce(time: f32) -> f32 {
    // In units of the fall's time: the top of each arc, and half of its length.
    const ARCS: [(f32, f32); 4] = [(0.0, 1.0), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)];
    let time = (1.0 - time) * 2.75;
    let heights = ARCS.map(|(top, half)| half * half - (time - top) * (time - top));
    heights
        .into_iter()
        .fold(0.0, |most, it| if it > most { it } else { most })
}

#[cfg(test)]
mod tests {
    use tenon_schema::{Attribute, Body, Shapes, Value};

    use super::*;

    #[test]
    fn every_curve_runs_from_0_to_1_without_a_jump() {
        let Body::Enum { variants, .. } = &Shapes::of::<Ease>().1[0].body else {
            panic!("it is an enum");
        };
        for variant in variants {
            let ease = Ease::from_value(&Value::String(variant.name.clone())).unwrap();
            let values = Vec::from_iter((0..=1000).map(|it| eased(ease, it as f32 / 1000.0)));
            assert!(
                values[0].abs() < 1e-6 && (values[1000] - 1.0).abs() < 1e-6,
                "{ease:?}"
            );
            assert!(
                values.windows(2).all(|it| (it[1] - it[0]).abs() < 0.02),
                "{ease:?}"
            );
        }
    }

    #[test]
    fn curves_have_their_usual_values() {
        for (ease, time, value) in [
            (Ease::InQuad, 0.5, 0.25),
            (Ease::OutCubic, 0.5, 0.875),
            (Ease::InOutSine, 0.25, 0.1464),
            (Ease::InBack, 0.42, -0.1),
            (Ease::OutBounce, 0.5, 0.7656),
            (Ease::OutElastic, 0.15, 1.353),
        ] {
            assert!((eased(ease, time) - value).abs() < 1e-3, "{ease:?}");
        }
    }
}

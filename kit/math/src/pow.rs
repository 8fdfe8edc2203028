//! Powers that come out the same whether or not the compiler sees a constant argument.
//!
//! Where it sees one, LLVM rewrites the call: `pow(x, 2)` to `x * x`, `pow(x, -1)` to `1 / x`,
//! `pow(x, 0.5)` to a square root, `pow(10, y)` to `exp10(y)` and `pow(2ⁿ, y)` to `exp2(n * y)`.
//! What it sees depends on inlining, and so on the optimisation level. These functions apply the
//! same rules at run time.

macro_rules! powers {
    ($float:ident, $pow:ident, $exp2:ident, $exp10:ident, $frexp:ident, $sqrt:ident) => {
        pub fn $pow(x: $float, y: $float) -> $float {
            let (fraction, exponent) = libm::$frexp(x);
            if fraction == 0.5 && x != 1.0 {
                $exp2((exponent - 1) as $float * y)
            } else if y == 2.0 {
                x * x
            } else if y == -1.0 {
                1.0 / x
            } else if y == 0.5 && x > 0.0 {
                libm::$sqrt(x)
            } else {
                libm::$pow(x, y)
            }
        }

        pub fn $exp2(y: $float) -> $float {
            libm::$exp2(y)
        }

        pub fn $exp10(y: $float) -> $float {
            $pow(10.0, y)
        }
    };
}

powers!(f64, pow, exp2, exp10, frexp, sqrt);
powers!(f32, powf, exp2f, exp10f, frexpf, sqrtf);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_each_rewrite() {
        for step in 1..5000 {
            let x = step as f32 * 0.007;
            assert_eq!(powf(x, 2.0), x * x);
            assert_eq!(powf(x, -1.0), 1.0 / x);
            assert_eq!(powf(x, 0.5), x.sqrt());
            assert_eq!(powf(10.0, x), exp10f(x));
            for (base, n) in [(2.0, 1.0), (8.0, 3.0), (0.125, -3.0)] {
                assert_eq!(powf(base, x), exp2f(n * x));
            }
        }
    }

    #[test]
    fn powers_of_two_have_one_square_root() {
        for n in -120..120 {
            let x = libm::ldexp(1.0, n);
            assert_eq!(pow(x, 0.5), x.sqrt());
            assert_eq!(powf(x as f32, 0.5), (x as f32).sqrt());
        }
    }

    #[test]
    fn special_values_follow_the_c_standard() {
        let values = [
            0.0,
            -0.0,
            1.0,
            -1.0,
            0.5,
            2.0,
            -2.0,
            4.0,
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::NAN,
        ];
        for x in values {
            for y in values {
                let (ours, standard) = (pow(x, y), libm::pow(x, y));
                let same = ours.to_bits() == standard.to_bits();
                assert!(
                    same || (ours.is_nan() && standard.is_nan()),
                    "pow({x}, {y})"
                );
            }
        }
    }
}

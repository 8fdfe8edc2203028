//! Finds calls that are known by their names to differ: the clock, some random numbers and some arithmetic.

use super::Hazard;
use super::source::GameSource;
use super::types::Declarations;

/// Sources with none of these have no such call.
#[rustfmt::skip]
pub(super) const TRIGGER_WORDS: &[&str] = &[
    "::now", "UNIX_EPOCH", "Rng", "_rng", "rand::", "getrandom", "from_entropy", "signum",
    "is_sign_", "recip", "atan2", "algebraic_",
];
const CLOCKS: [&str; 6] = [
    "Instant",
    "SystemTime",
    "Utc",
    "Local",
    "OffsetDateTime",
    "Timestamp",
];
/// Methods that tell +0 from -0.
const SIGN_READERS: [&str; 5] = [
    "signum",
    "is_sign_negative",
    "is_sign_positive",
    "recip",
    "atan2",
];

/// The index of the token that starts each.
pub(super) fn find(
    source: &GameSource,
    declarations: &Declarations,
) -> Vec<(usize, Hazard<'static>)> {
    let hazard = |at| match source.tokens.at(at + 1) {
        "::" | "." if declarations.is_own(source.name(at)) => None,
        "::" | "." | "(" => hazard_at(source, at),
        _ => None,
    };
    let indices = source.tokens.indices();
    indices.filter_map(|at| Some((at, hazard(at)?))).collect()
}

fn hazard_at(source: &GameSource, at: usize) -> Option<Hazard<'static>> {
    let tokens = &source.tokens;
    let (name, member) = (source.name(at), tokens.at(at + 2));
    let calls_member = tokens.at(at + 1) == "::" && matches!(tokens.at(at + 3), "(" | "::");
    let is_free_call = tokens.at(at + 1) == "(" && !matches!(tokens.before(at, 1), "." | "fn");
    match name {
        _ if CLOCKS.contains(&name) && member.starts_with("now") => Some(Hazard::Clock),
        "UNIX_EPOCH" if member == "elapsed" => Some(Hazard::Clock),
        "SmallRng" if calls_member => Some(Hazard::SmallRng),
        "thread_rng" | "from_entropy" | "from_os_rng" if is_free_call => Some(Hazard::SystemRandom),
        "rand" if calls_member && (member == "rng" || member.starts_with("random")) => {
            Some(Hazard::SystemRandom)
        }
        "getrandom" | "fastrand" if calls_member && !matches!(member, "Rng" | "seed") => {
            // Once it is seeded, fastrand's global generator repeats itself.
            (!source.text.contains("fastrand::seed")).then_some(Hazard::SystemRandom)
        }
        "algebraic_add" | "algebraic_sub" | "algebraic_mul" | "algebraic_div" | "algebraic_rem"
            if tokens.before(at, 1) != "fn" =>
        {
            Some(Hazard::AlgebraicFloat)
        }
        "min" | "max" if tokens.before(at, 1) == "." && tokens.at(at + 3) == ")" => {
            let digits = member.trim_end_matches("f32").trim_end_matches("f64");
            let is_float_zero = digits.trim_end_matches('_').parse() == Ok(0.0) && member != "0";
            let reads_sign = tokens.at(at + 4) == "." && SIGN_READERS.contains(&tokens.at(at + 5));
            (is_float_zero && reads_sign).then_some(Hazard::SignOfZero)
        }
        _ => None,
    }
}

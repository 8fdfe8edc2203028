use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use super::*;

/// What a field that starts as `fresh` holds, once it has been given `old`.
fn carried<Old, New>(old: Old, fresh: New) -> New
where
    Old: Serialize + DeserializeOwned,
    New: Serialize + DeserializeOwned,
{
    let (mut bytes, mut new) = (Vec::new(), ThroughSerde(fresh));
    ThroughSerde(old).save(&mut bytes);
    let mut rest = bytes.as_slice();
    new.load(&mut rest);
    assert!(rest.is_empty());
    new.0
}

#[track_caller]
fn check<T: Serialize + DeserializeOwned + Clone + PartialEq + Debug>(value: T) {
    assert_eq!(carried(vec![value.clone()], Vec::<T>::new()), [value]);
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Mood {
    Calm,
    Wary(u8),
    Torn(i8, char),
    Angry { at: String, by: u16 },
}

#[test]
fn every_kind_of_value_comes_back() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Unit;
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Newtype(Option<Unit>);
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Holds {
            moods: Vec<Mood>,
            host: std::net::Ipv4Addr,
        },
    }

    let angry = Mood::Angry {
        at: "é".into(),
        by: 3,
    };
    let moods = vec![Mood::Calm, Mood::Wary(1), Mood::Torn(-2, '塔'), angry];
    check((i8::MIN, u64::MAX, i128::MIN, u128::MAX, true, -0.5_f64));
    check([None, Some(None), Some(Some(()))]);
    check((Newtype(None), Newtype(Some(Unit))));
    check(BTreeMap::from_iter(moods.iter().cloned().zip(0..9)));
    check(std::ffi::CString::from(c"bytes"));
    check(Tagged::Holds {
        moods,
        host: [10, 0, 0, 1].into(),
    });
    let nan = f32::from_bits(0xffc0_1234);
    assert_eq!(carried(nan, 0.0_f32).to_bits(), nan.to_bits());
}

#[test]
fn values_follow_their_names_through_a_change_of_type() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Later {
        Angry {
            by: f32,
            at: Option<String>,
            #[serde(default)]
            since: u8,
        },
        #[serde(alias = "Calm")]
        Serene,
        Fresh,
    }

    assert_eq!(carried(Mood::Calm, Later::Fresh), Later::Serene);
    let angry = Mood::Angry {
        at: "you".into(),
        by: 3,
    };
    let at = Some("you".into());
    assert_eq!(
        carried(angry, Later::Fresh),
        Later::Angry {
            by: 3.0,
            at,
            since: 0
        }
    );
    assert_eq!(carried(Mood::Wary(1), Later::Fresh), Later::Fresh);
}

#[test]
fn a_value_that_does_not_fit_or_cannot_be_written_leaves_the_field_alone() {
    assert_eq!(carried(300, 7_u8), 7);
    assert_eq!(carried([1, 2, 3], [7, 7]), [7, 7]);
    assert_eq!(carried([1], [7, 7]), [7, 7]);
    let borrowed = RefCell::new(1);
    std::mem::forget(borrowed.borrow_mut());
    assert_eq!(carried(borrowed, 7), 7);
}

//! Running state against changed code.

use tenon_macros::Attribute;
use tenon_migrate::*;
use tenon_schema::*;

use crate::fitting::Wave;
use crate::{describe, json, single, versioned};

fn column<T: Attribute>(rows: &[T], skipped: &[u32]) -> Column {
    let mut bytes = Vec::new();
    rows.iter().for_each(|row| row.pack(&mut bytes));
    Column {
        bytes,
        skipped: skipped.into(),
    }
}

fn table(rows: u64, columns: Vec<Column>) -> Table {
    Table {
        type_index: 0,
        entities: (1..=rows).collect(),
        notes: vec![7],
        columns,
    }
}

fn migrate(
    old: &TypeDescriptor,
    new: &TypeDescriptor,
    table: Table,
) -> Result<(Table, Vec<String>), TableError<()>> {
    migrate_table(old, new, table, |_, _| Err(()), |id, _| id == Entity(2))
}

#[test]
fn an_unchanged_column_is_not_even_copied() {
    let descriptor = single::<Vec<Wave>>();
    let before = table(1, vec![column(&[vec![Wave::default()]], &[])]);
    let address = before.columns[0].bytes.as_ptr();
    let (after, notes) = migrate(&descriptor, &descriptor, before).unwrap();
    assert_eq!((after.columns[0].bytes.as_ptr(), notes.len()), (address, 0));
}

#[test]
fn fields_are_retyped_added_and_moved_to_state() {
    let old = single::<f64>();
    let new = TypeDescriptor {
        fields: vec![Field {
            default: Value::Bool(true),
            ..Field::new("added", Shape::Bool)
        }],
        state: vec![Field {
            was: vec!["v".into()],
            ..Field::new("w", Shape::F32)
        }],
        ..old.clone()
    };
    let before = table(4, vec![column(&[f64::NAN, 1e300, 0.1], &[0])]);
    let (after, notes) = migrate(&old, &new, before).unwrap();
    let added = column::<bool>(&[], &[0, 1, 2, 3]);
    let narrowed = column(&[f32::NAN, 0.1], &[0, 2]);
    assert_eq!(after, table(4, vec![added, narrowed]));
    assert_eq!(
        notes,
        ["`T.w` starts afresh where its running value does not fit f32"]
    );
}

#[test]
fn only_rows_that_nobody_set_or_changed_follow_a_new_default() {
    let (old, mut new) = (single::<u8>(), single::<u8>());
    new.fields[0].default = Value::Int(9);
    let (after, _) = migrate(&old, &new, table(3, vec![column(&[0_u8, 0, 5], &[])])).unwrap();
    assert_eq!(after.columns, [column(&[0_u8, 5], &[0])]);

    let (old, mut new) = (single::<Wave>(), single::<Wave>());
    new.fields[0].default = json(r#"{"count": 9, "kind": "Walk"}"#);
    let soaring = |count| Wave {
        count,
        kind: crate::fitting::Kind::Soar,
    };
    let before = table(3, vec![column(&[1, 1, 5].map(soaring), &[])]);
    let (after, _) = migrate(&old, &new, before).unwrap();
    assert_eq!(after.columns, [column(&[9, 1, 5].map(soaring), &[])]);
}

#[test]
fn a_new_version_migrates_each_row() {
    #[derive(Attribute, Clone, Default, PartialEq)]
    struct Timer {
        millis: u32,
    }
    let (old, new) = (single::<f32>(), versioned(describe::<Timer>(), 1));
    let to_millis = |_, values: Value| {
        let seconds = values.get("v").and_then(Value::as_f64).ok_or(())?;
        let millis = Value::F64(seconds * 1000.0);
        Ok::<_, ()>(Value::Map(vec![("millis".into(), millis)]))
    };
    let before = table(2, vec![column(&[0.1_f32, 2.0], &[])]);
    let (after, _) = migrate_table(&old, &new, before.clone(), to_millis, |_, _| false).unwrap();
    assert_eq!(after.columns, [column(&[100_u32, 2000], &[])]);
    assert_eq!(migrate(&old, &new, before), Err(TableError::Upgrade(())));
}

#[test]
fn a_malformed_table_is_refused() {
    let bad = [
        vec![],
        vec![column(&[1_u8], &[])],
        vec![column(&[1_u8; 3], &[])],
        vec![column(&[1_u8], &[2])],
        vec![column::<u8>(&[], &[1, 1])],
    ];
    for columns in bad {
        let refused = migrate(&single::<u8>(), &single::<u16>(), table(2, columns));
        assert_eq!(refused, Err(TableError::Malformed("T".into())));
    }
}

#[test]
fn a_column_that_is_too_large_to_convert_is_refused_before_it_is_unpacked() {
    let huge = |len| table(1, vec![column(&[vec![0_u8; len]], &[])]);
    let (old, refusal) = (single::<Vec<u8>>(), TableError::TooLarge("T.v".into()));
    let widened = migrate(&old, &single::<Vec<u16>>(), huge(1 << 25));
    assert_eq!(widened.err(), Some(refusal.clone()));
    let upgraded = migrate(&old, &versioned(old.clone(), 1), huge(1 << 23));
    assert_eq!(upgraded.err(), Some(refusal));
    assert!(migrate(&old, &old, huge(1 << 25)).is_ok());
}

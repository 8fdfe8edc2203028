//! A small glTF tank, for tests and benchmarks.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::support::{Json, items, json};

/// A quarter of a turn about Y.
pub const QUARTER: [f32; 4] = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
/// Among the file's nodes.
pub const TURRET: usize = 2;
pub const DOME: usize = 3;
pub const BARREL: usize = 5;
pub const MAST: usize = 7;

/// ```text
/// Hull          at a height of 0.25
///   Body
///   Turret      0.5 higher
///     Dome
///     Gun       0.4 ahead
///       Barrel
///       Muzzle  1.2 ahead
///   Mast        with the morph targets Tall and Lean
/// ```
///
/// In a second each, the clip `sweep` turns the turret by a [`QUARTER`], `rise` lifts the hull by a
/// metre, and `grow` takes `Tall` to 1.
pub fn tank() -> Json {
    let mut file =
        json!({"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []});
    let mut floats = |kind: &str, width: usize, values: &[f32]| {
        let bytes = values.iter().flat_map(|it| it.to_le_bytes());
        let text: String = bytes.map(|byte| format!("%{byte:02X}")).collect();
        let (index, length) = (items(&file["buffers"]).len(), values.len() * 4);
        let mut push = |list: &str, item| file[list].as_array_mut().unwrap().push(item);
        push(
            "buffers",
            json!({"uri": format!("data:,{text}"), "byteLength": length}),
        );
        push(
            "bufferViews",
            json!({"buffer": index, "byteLength": length}),
        );
        let count = values.len() / width;
        push(
            "accessors",
            json!({"bufferView": index, "type": kind, "count": count, "componentType": 5126}),
        );
        index
    };
    let mut per_corner = |value: &dyn Fn([f32; 3], [f32; 3]) -> [f32; 3]| {
        let values = cube().map(|(position, normal)| value(position, normal));
        floats("VEC3", 3, Vec::from_iter(values).as_flattened())
    };
    let attributes =
        json!({"POSITION": per_corner(&|it, _| it), "NORMAL": per_corner(&|_, it| it)});
    let targets = json!([
        {"POSITION": per_corner(&|[x, y, z], _| [x, 2.0, z].map(|it| it * (y + 0.5) * 2.0))},
        {
            "POSITION": per_corner(&|[_, y, _], _| [(y + 0.5) * 3.0, 0.0, 0.0]),
            "NORMAL": per_corner(&|_, [x, _, _]| [0.0, -x * 3.0, 0.0]),
        },
    ]);
    let second = floats("SCALAR", 1, &[0.0, 1.0]);
    let clip = |name: &str, node: usize, path: &str, output: usize| {
        json!({
            "name": name,
            "samplers": [{"input": second, "output": output}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        })
    };
    let clips = json!([
        clip(
            "sweep",
            TURRET,
            "rotation",
            floats("VEC4", 4, &[[0.0, 0.0, 0.0, 1.0], QUARTER].concat())
        ),
        clip(
            "rise",
            0,
            "translation",
            floats("VEC3", 3, &[0.0, 0.25, 0.0, 0.0, 1.25, 0.0])
        ),
        clip(
            "grow",
            MAST,
            "weights",
            floats("SCALAR", 1, &[0.0, 0.0, 1.0, 0.0])
        ),
    ]);
    file["animations"] = clips;
    let surface = |color: [f32; 4]| json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": 0.6}});
    file["materials"] = json!([
        surface([0.7, 0.7, 0.7, 1.0]),
        surface([0.7, 0.07, 0.0, 1.0])
    ]);
    file["meshes"] = json!([
        {"primitives": [{"material": 0, "attributes": attributes}]},
        {"primitives": [{"material": 1, "attributes": attributes}]},
        {
            "primitives": [{"material": 0, "attributes": attributes, "targets": targets}],
            "extras": {"targetNames": ["Tall", "Lean"]},
        },
    ]);
    file["nodes"] = json!([
        {"name": "Hull", "translation": [0, 0.25, 0], "children": [1, TURRET, MAST]},
        {"name": "Body", "scale": [1.5, 0.5, 2], "mesh": 0},
        {"name": "Turret", "translation": [0, 0.5, 0], "children": [DOME, 4]},
        {"name": "Dome", "scale": [0.8, 0.5, 1], "mesh": 0},
        {"name": "Gun", "translation": [0, 0, -0.4], "children": [BARREL, 6]},
        {"name": "Barrel", "translation": [0, 0, -0.6], "scale": [0.2, 0.2, 1.2], "mesh": 0},
        {"name": "Muzzle", "translation": [0, 0, -1.2]},
        {"name": "Mast", "translation": [0.55, 0.4, 0.8], "scale": [0.15, 0.3, 0.15], "mesh": 2},
    ]);
    file
}

/// The corners of a unit cube's triangles, each with its normal.
fn cube() -> impl Iterator<Item = ([f32; 3], [f32; 3])> {
    let square = [
        (-1.0, -1.0),
        (1.0, -1.0),
        (1.0, 1.0),
        (-1.0, -1.0),
        (1.0, 1.0),
        (-1.0, 1.0),
    ];
    let faces = (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]);
    faces.flat_map(move |(axis, side): (usize, f32)| {
        square.map(|(across, up): (f32, f32)| {
            let (mut position, mut normal) = ([side, across * side, up], [side, 0.0, 0.0]);
            position.rotate_right(axis);
            normal.rotate_right(axis);
            (position.map(|it| it / 2.0), normal)
        })
    })
}

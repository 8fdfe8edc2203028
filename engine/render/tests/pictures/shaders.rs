//! Authors' shaders, and the choices of a material.

use glam::{Vec2, Vec3, vec3};
use tenon_render::{Headless, Options};
use tenon_schema::{
    BlendMode, Camera, Color, Entity, Environment, Material, Primitive, Rendering, TextureFilter,
    TextureRef,
};

use crate::set::*;
use crate::{above, front};

const SHADER: &str = "assets/own.wgsl";
const TINT: &str = "@parameter @color var tint = vec3f(1.0, 0.0, 0.0);
    fn surface(in: Surface) -> Surface { var out = in; out.color = vec4f(tint, 1.0); return out; }";

fn shaded(set: &mut Set, primitive: Primitive, position: Vec3) -> Entity {
    let entity = set.shape(primitive, position, Color::WHITE);
    set.put(
        entity,
        Material {
            shader: SHADER.into(),
            ..unlit(Color::WHITE)
        },
    );
    entity
}

#[test]
fn parameters_differ_within_one_draw_and_follow_the_file() {
    let (mut set, sides) = (Set::new(), [Vec3::X * -1.0, Vec3::X]);
    set.write(SHADER, TINT);
    let [_, right] = sides.map(|it| shaded(&mut set, Primitive::Cube, it));
    set.edit(right, |it: &mut Material| {
        drop(it.parameters.insert("tint".into(), Color::GREEN.into()))
    });
    let assert_shows = |set: &mut Set, colors: [[u8; 4]; 2]| {
        let picture = set.shot(&above());
        sides
            .into_iter()
            .zip(colors)
            .for_each(|(at, color)| assert_near(picture.at(at), color));
    };
    assert_shows(&mut set, [RED, GREEN]);
    let mut appearances = Vec::new();
    set.stage()
        .cull(&above().frustum(), |it| appearances.push(it.appearance));
    assert_eq!(appearances, [appearances[0]; 2]);

    let renamed = TINT.replace(
        "var tint = vec3f(1.0, 0.0, 0.0)",
        "@was(tint) var hue = vec3f(0.0, 0.0, 1.0)",
    );
    set.write(SHADER, renamed.replace("(tint, ", "(hue, "));
    assert_shows(&mut set, [BLUE, GREEN]);
    set.write(SHADER, "\nfn surface(");
    assert_shows(&mut set, [BLUE, GREEN]);
    assert!(
        set.stage().assets().problems()[0]
            .to_string()
            .contains("assets/own.wgsl:2: ")
    );
}

#[test]
fn a_shader_that_never_compiled_is_magenta_and_an_endless_one_ends() {
    let mut set = Set::new();
    shaded(&mut set, Primitive::Cube, Vec3::ZERO);
    let [red, green, blue, _] = set.shot(&front()).at(Vec3::splat(0.1)).0;
    assert!(red > 20 && green == 0 && blue == red);
    set.write(SHADER, "fn surface(in: Surface) -> Surface {
        var out = in; out.color = vec4f(); loop { while true { out.color.g += 0.01; } } return out; }");
    assert_near(set.shot(&front()).at(Vec3::ZERO), GREEN);
}

#[test]
fn a_shader_moves_vertices_cuts_holes_and_reads_textures_in_shadows_too() {
    let mut set = Set::new();
    set.floor();
    set.save("assets/a.png", &quarters());
    set.write(
        SHADER,
        "@parameter @color var map: texture_2d<f32>; @parameter var lift = 0.0;
        fn vertex(in: Vertex) -> Vertex {
            var out = in;
            out.position.y += lift + 0.4 * sin(in.local_position.x * 8.0 + time);
            return out;
        }
        fn surface(in: Surface) -> Surface {
            if fract(in.position.y * 3.0) < 0.3 { discard; }
            var out = in;
            out.color = textureSample(map, material_sampler, in.uv * 2.0);
            out.emissive = vec3f(pow(1.0 - saturate(dot(in.normal, in.to_eye)), 4.0));
            return out;
        }",
    );
    for (x, lift) in [(-1.5, 0.0), (1.5, 0.8)] {
        let ball = shaded(&mut set, Primitive::Sphere, vec3(x, 1.2, 0.0));
        set.transform(ball, |it| it.scale = Vec3::splat(2.0));
        set.edit(ball, |it: &mut Material| {
            (it.unlit, it.double_sided, it.filter) = (false, true, TextureFilter::Pixelated);
            it.parameters = [
                ("map".into(), TextureRef::new("assets/a.png").into()),
                ("lift".into(), lift.into()),
            ]
            .into();
        });
    }
    set.camera(vec3(0.0, 4.0, 6.0), Vec3::Y, Camera::default());
    set.world.advance_effects(1.0);
    set.assert_game_looks_like("shaders");
}

#[test]
fn a_screen_shader_reads_the_picture_and_its_depth_only_for_the_game() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::WHITE);
    set.put(cube, unlit(Color::RED));
    set.camera(Vec3::Z * 2.0, Vec3::ZERO, Camera::default());
    set.write(SHADER, "@parameter var near = 0.0;
        fn screen(in: Screen) -> vec4f { return select(vec4f(0, 0, 1, 1), picture_at(in.uv).grba, depth_at(in.uv) < near); }");
    set.add(
        Vec3::ZERO,
        Environment {
            shader: SHADER.into(),
            parameters: [("near".into(), 1.6.into())].into(),
            ..Environment::default()
        },
    );
    let view = set.stage().game_view(1.0);
    let picture = set.shot(&view);
    assert_near(picture.at(Vec3::ZERO), GREEN);
    assert_near(picture.at(Vec3::X * 0.9), BLUE);
    assert_near(set.shot(&front()).at(Vec3::ZERO), RED);
}

#[test]
fn each_blend_mode_meets_what_is_behind_in_its_way() {
    let mut set = Set::new();
    let [behind, cube] = [-2.0, 0.0].map(|z| set.shape(Primitive::Cube, Vec3::Z * z, Color::WHITE));
    set.put(behind, unlit(Color::BLUE));
    for (blend, cutoff, expected) in [
        (BlendMode::Automatic, 0.5, [188, 0, 188, 255]),
        (BlendMode::Opaque, 0.9, RED),
        (BlendMode::Cutout, 0.4, RED),
        (BlendMode::Cutout, 0.6, BLUE),
        (BlendMode::Additive, 0.5, [188, 0, 255, 255]),
    ] {
        set.put(
            cube,
            Material {
                blend,
                cutoff,
                ..unlit(Color {
                    a: 0.5,
                    ..Color::RED
                })
            },
        );
        assert_near(set.shot(&front()).at(Vec3::ZERO), expected);
    }
    set.put(cube, unlit(Color::RED));
    let group = set.add(
        Vec3::ZERO,
        Rendering {
            depth_test: false,
            ..Rendering::default()
        },
    );
    set.world.set_parent(behind, Some(group), None).unwrap();
    assert_near(set.shot(&front()).at(Vec3::ZERO), BLUE);
    set.put(
        cube,
        Rendering {
            depth_test: false,
            order: 1,
            ..Rendering::default()
        },
    );
    assert_near(set.shot(&front()).at(Vec3::ZERO), RED);
    set.edit(group, |it: &mut Rendering| it.order = 2);
    assert_near(set.shot(&front()).at(Vec3::ZERO), BLUE);
}

#[test]
fn an_offset_picks_a_part_of_a_shared_materials_texture() {
    let mut set = Set::new();
    set.save("assets/a.png", &quarters());
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::WHITE);
    set.put(
        cube,
        Material {
            asset: "assets/m.data.json".into(),
            ..Material::default()
        },
    );
    for (uv_offset, expected) in [(Vec2::X * 0.5, GREEN), (Vec2::Y * 0.5, BLUE)] {
        let (texture, filter) = ("assets/a.png".into(), TextureFilter::Pixelated);
        let shared = Material {
            texture,
            filter,
            uv_offset,
            tiling: Vec2::splat(0.5),
            ..unlit(Color::WHITE)
        };
        set.world
            .set_shared_materials([("assets/m.data.json".into(), shared)].into());
        assert_near(set.shot(&front()).at(Vec3::splat(0.3)), expected);
    }
}

#[test]
fn a_lost_device_is_replaced() {
    let (mut set, mut headless) = (Set::new(), Headless::new().unwrap());
    set.write(SHADER, TINT);
    shaded(&mut set, Primitive::Cube, Vec3::ZERO);
    for _ in 0..2 {
        assert_near(
            headless
                .render(set.stage(), &front(), [8; 2], &Options::default())
                .unwrap()[(4, 4)],
            RED,
        );
        headless.gpu().device.destroy();
        let _ = headless
            .gpu()
            .device
            .poll(tenon_render::wgpu::PollType::wait_indefinitely());
    }
}

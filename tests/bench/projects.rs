//! The three projects that saves are timed on.

use std::fmt::Write;

use crate::support::TestProject;

/// A project, and the source file that gets the edits.
pub struct Subject {
    pub name: &'static str,
    pub make: fn() -> TestProject,
    pub file: &'static str,
}

pub const ALL: [Subject; 3] = [
    Subject {
        name: "sample",
        make: TestProject::sample,
        file: "plugins/src/spinner.rs",
    },
    Subject {
        name: "tower defence",
        make: || TestProject::example("tower-defence"),
        file: "plugins/src/tower.rs",
    },
    Subject {
        name: "200 types",
        make: generated,
        file: "plugins/src/area17.rs",
    },
];

/// 200 types of 100 lines each, in 40 modules.
pub fn generated() -> TestProject {
    let project = TestProject::new();
    let mut root = project
        .read("plugins/src/lib.rs")
        .replace("#[cfg(test)]", "#[cfg(any())]");
    for module in 0..40 {
        writeln!(root, "mod area{module};").unwrap();
        let types: String = (module * 5..module * 5 + 5).map(part).collect();
        project.write(
            &format!("plugins/src/area{module}.rs"),
            format!("use tenon_kit::prelude::*;\n{types}"),
        );
    }
    project.write("plugins/src/lib.rs", root);
    project
}

/// Each has numbers of its own, so that no two compile to the same code.
fn part(index: usize) -> String {
    let neighbour = format!(
        "crate::area{}::Part{}",
        (index + 7) % 200 / 5,
        (index + 7) % 200
    );
    format!(
        r#"
/// Patrols some points, and chases what comes near.
#[derive(ComponentPlugin)]
pub struct Part{index} {{
    /// Metres per second.
    #[attribute(default = 3.0, range = 0.0..=50.0)]
    speed: f32,
    /// How far it sees.
    #[attribute(default = {index}.5, unit = "m")]
    sight: f32,
    /// Where it walks.
    #[attribute]
    points: Vec<Vec3>,
    /// Whom it reports to.
    #[attribute]
    leader: EntityRef,
    /// What it has left.
    #[attribute(default = 100)]
    pub health: i32,
    next: usize,
    alarm: f32,
    velocity: Vec3,
}}

impl Part{index} {{
    fn goal(&self, cx: &Context) -> Option<Vec3> {{
        let here = cx.position();
        let mut nearest = None;
        let mut reach = self.sight;
        for other in cx.all::<{neighbour}>() {{
            let there = cx.position_of(&other);
            if other.health > {index} && here.distance(there) < reach {{
                reach = here.distance(there);
                nearest = Some(there);
            }}
        }}
        nearest.or(self.points.get(self.next).copied())
    }}

    fn steer(&mut self, towards: Vec3, dt: f32) {{
        let wanted = towards.normalize_or_zero() * self.speed;
        let change = wanted - self.velocity;
        let limit = 4.{index} * dt;
        if change.length() > limit {{
            self.velocity += change.normalize() * limit;
        }} else {{
            self.velocity = wanted;
        }}
    }}

    fn hurt(&mut self, cx: &mut Context, harm: i32) {{
        self.health -= harm;
        self.alarm = 1.{index};
        if self.health <= 0 {{
            println!("{{}} of squad {index} fell", cx.name());
            cx.destroy(cx.entity());
        }}
    }}
}}

impl ScenePlugin for Part{index} {{
    fn on_start(&mut self, cx: &mut Context) {{
        if self.points.is_empty() {{
            self.points.push(cx.position());
        }}
        self.next = {index} % self.points.len();
    }}

    fn on_update(&mut self, cx: &mut Context, dt: f32) {{
        let Some(goal) = self.goal(cx) else {{
            return;
        }};
        let towards = goal - cx.position();
        if towards.length_squared() < 0.{index}1 {{
            self.next = (self.next + 1) % self.points.len();
        }}
        self.steer(towards, dt);
        self.alarm = (self.alarm - dt).max(0.0);
        if cx.position().y < -{index}.0 && !cx.exists(self.leader) {{
            self.hurt(cx, 1);
        }}
        let transform = cx.transform_mut();
        transform.translation += self.velocity * dt;
        transform.rotation = Quat::from_rotation_y(self.velocity.x.atan2(self.velocity.z));
    }}
}}

#[actions]
impl Part{index} {{
    /// Walks the points the other way.
    fn turn_back(&mut self, _cx: &mut Context) {{
        self.points.reverse();
        self.velocity = -self.velocity;
    }}

    /// Takes a blow.
    fn strike(&mut self, cx: &mut Context) {{
        self.hurt(cx, 10 + {index});
    }}
}}
"#
    )
}

//! Plugins' menu items and tools.

use egui::accesskit::Toggled;
use egui::{Key, Modifiers, pos2, vec2};
use egui_kittest::kittest::NodeT;

use super::harness::Window;
use crate::support::{LIB, TestProject};

const CHEATS: &str = r#"
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
enum Pace { #[default] Walk, Run, Fly }

#[derive(EditorMenuPlugin)]
struct Cheats {
    /// Nothing hurts.
    #[menu(Debug, "Player/God Mode", shortcut = "Ctrl+Shift+G")]
    god: bool,
    #[menu(Debug, "Player/Pace", shortcut = "Alt+F6")]
    pace: Pace,
    #[menu(View, "Wireframe", persist = false)]
    wireframe: bool,
    fog: bool,
    openings: u32,
}

impl MenuPlugin for Cheats {
    fn on_menu_will_open(&mut self, _cx: &mut Context, root: MenuRoot) {
        self.openings += u32::from(root == MenuRoot::File);
    }
}

#[actions]
impl Cheats {
    #[menu(Debug, "Fog")]
    fn set_fog(&mut self, _cx: &mut Context, on: bool) { self.fog = on; }

    #[menu(Debug, "Report")]
    fn report(&mut self, _cx: &mut Context) {
        println!("v1 {} {:?} {} {}", self.god, self.pace, self.fog, self.wireframe);
    }

    #[menu(File, "Count", enabled = Self::any_selected)]
    fn count(&mut self, _cx: &mut Context) { println!("opened {} times", self.openings); }
}

impl Cheats {
    fn any_selected(&self, cx: &Context) -> bool { !cx.selection().is_empty() }
}
"#;

fn report(window: &mut Window) -> String {
    window.choose(&["Debug", "Report"]);
    window.messages().pop().unwrap()
}

fn is_marked(window: &mut Window, path: &[&str]) -> bool {
    let (item, menus) = path.split_last().unwrap();
    window.choose(menus);
    let marked = window.node(item).accesskit_node().toggled() == Some(Toggled::True);
    window.key(Modifiers::NONE, Key::Escape);
    marked
}

#[test]
fn each_kind_of_item_lasts_through_a_reload_and_a_relaunch() {
    let project = TestProject::with(CHEATS);
    let mut window = Window::built(&project);
    assert!(!window.shows("Tools"));
    assert_eq!(report(&mut window), "v1 false Walk false false");
    window.choose(&["Debug", "Player", "God Mode"]);
    window.choose(&["Debug", "Player", "Pace", "Run"]);
    window.choose(&["Debug", "Fog"]);
    window.choose(&["View", "Wireframe"]);
    assert_eq!(report(&mut window), "v1 true Run true true");

    window.click("Debug");
    project.replace(LIB, "v1", "v2");
    window.until_built("the reload", |view| view.build.revision == 2);
    window.click("Report");
    assert_eq!(window.messages().pop().unwrap(), "v2 true Run true true");
    drop(window);

    let mut window = Window::built(&project);
    assert_eq!(report(&mut window), "v2 true Run true false");
    assert!(is_marked(&mut window, &["Debug", "Player", "God Mode"]));
    assert!(is_marked(&mut window, &["Debug", "Player", "Pace", "Run"]));
    let walk = ["Debug", "Player", "Pace", "Walk"];
    assert!(!is_marked(&mut window, &walk));
    assert!(is_marked(&mut window, &["Debug", "Fog"]));
    assert!(!is_marked(&mut window, &["View", "Wireframe"]));

    window.click("Debug");
    project.write_plugins("");
    window.until_built("the plugin to go", |view| view.menus.is_empty());
    assert!(!window.shows("Debug") && !window.shows("Report"));
}

#[test]
fn items_have_shortcuts_tooltips_and_enabled_tests() {
    let project = TestProject::with(CHEATS);
    let mut window = Window::built(&project);
    window.click("File");
    assert!(window.node("Count").accesskit_node().is_disabled());
    window.key(Modifiers::NONE, Key::Escape);
    window.click_row("Cube");
    window.choose(&["File", "Count"]);
    assert_eq!(window.messages().pop().unwrap(), "opened 2 times");

    window.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::G);
    window.key(Modifiers::ALT, Key::F6);
    window.key(Modifiers::ALT, Key::F6);
    window.key(Modifiers::COMMAND, Key::K);
    window.enter("fog");
    assert_eq!(report(&mut window), "v1 true Fly true false");

    window.choose(&["Debug", "Player"]);
    // egui shows no tooltip for a move that closely follows a click.
    window.harness.run_steps(15);
    let at = window.node("God Mode").rect().center();
    (0..4).for_each(|step| window.harness.hover_at(at + vec2(step as f32, 0.0)));
    window.until("the tooltip", |window| window.shows("Nothing hurts."));
}

#[test]
fn a_chosen_tool_takes_the_viewports_clicks() {
    let project = TestProject::with(
        r#"#[derive(EditorMenuPlugin)] #[plugin(tool)] struct Stamp { #[attribute] large: bool }
        impl MenuPlugin for Stamp {
            fn on_tool_input(&mut self, _cx: &mut Context, input: &ToolInput) {
                if input.phase == ToolPhase::Press { println!("stamped, large: {}", self.large); }
            }
        }"#,
    );
    let mut window = Window::built(&project);
    window.choose(&["Tools tab", "Stamp tool", "Large"]);
    window.click_at(pos2(600.0, 350.0), Modifiers::NONE);
    assert_eq!(window.messages().pop().unwrap(), "stamped, large: true");
    window.console.clear();
    window.key(Modifiers::NONE, Key::Escape);
    window.click_at(pos2(600.0, 350.0), Modifiers::NONE);
    assert_eq!(window.messages(), [""; 0]);
}

"""A Tenon plugin in Python: `Floater` lifts its entity, and a menu item reverses every floater.

Build it in this folder with
`componentize-py -d ../../wit -w plugin componentize app -o bare_python.wasm`.
"""

from dataclasses import dataclass

from wit_world import exports
from wit_world.exports.lifecycle import HookCall_Action, Pass, Touched
from wit_world.imports import scene
from wit_world.imports.actions import Action
from wit_world.imports.attributes import Field, Hints, ShapeNode_Single, ValueNode_Single
from wit_world.imports.menus import MenuItem, MenuRoot, MenuTarget_Command
from wit_world.imports.types import Instance, Role_Component, Role_Menu, TypeDescriptor

TYPE_NAMES = ["Floater", "FloaterMenu"]
FLOATER, MENU = range(2)
DEFAULT_SPEED = 1.0

SPEED = Field(
    name="speed",
    was=[],
    shape=[ShapeNode_Single()],
    default=[ValueNode_Single(DEFAULT_SPEED)],
    hints=Hints(
        label="Speed",
        tooltip="How fast it rises.",
        range=None,
        step=None,
        unit="m/s",
        multiline=False,
        read_only=False,
        hidden=False,
        group="",
        category="",
    ),
)

REVERSE_ALL = MenuItem(
    root=MenuRoot.TOOLS,
    path="Floaters/Reverse All",
    shortcut="",
    tooltip="",
    persist=False,
    target=MenuTarget_Command(0),
)


@dataclass
class Floater:
    entity: int
    speed: float = DEFAULT_SPEED
    switched_off: bool = False

    def values(self):
        return [[ValueNode_Single(self.speed)]]

    def reverse(self):
        """Reports what it was before, so that the editor can store and undo the change."""
        touched = Touched(Instance(self.entity, FLOATER), self.values())
        self.speed = -self.speed
        return touched

    def rise(self, dt):
        # A value is a list of nodes that name their children by index. The root is last.
        nodes = scene.builtin(self.entity, "Transform")
        if nodes is None:
            del floaters[self.entity]
            return
        translation = nodes[dict(nodes[-1].value)["translation"]]
        nodes[translation.value[1]].value += self.speed * dt
        scene.set_builtin(self.entity, "Transform", nodes)


# By entity, in the order that they were made, which is the order that they run.
floaters: dict[int, Floater] = {}
disabled: set[int] = set()


def find(instance):
    return floaters.get(instance.entity) if instance.type_index == FLOATER else None


class Lifecycle(exports.Lifecycle):
    def type_names(self):
        return TYPE_NAMES

    def cursor_address(self):
        return 0

    def describe(self, type_index):
        is_menu = type_index == MENU
        name, label = ("reverse_all", "Reverse All") if is_menu else ("reverse", "Reverse")
        return TypeDescriptor(
            name=TYPE_NAMES[type_index],
            was=[],
            label="Floater",
            tooltip="",
            path=f"app.{TYPE_NAMES[type_index]}",
            source=None,
            role=Role_Menu() if is_menu else Role_Component(),
            version=0,
            migrates=False,
            fields=[] if is_menu else [SPEED],
            state=[],
            uncarried=[],
            definitions=[],
            actions=[Action(name=name, was=[], label=label, tooltip="")],
            menu_items=[REVERSE_ALL] if is_menu else [],
        )

    def migrate(self, type_index, from_version, values):
        return values

    def begin(self, setup):
        disabled.update(setup.disabled)

    def bind(self, bindings):
        for binding in bindings:
            if binding.instance.type_index == FLOATER:
                entity = binding.instance.entity
                floater = floaters.setdefault(entity, Floater(entity))
                for assignment in binding.values:
                    floater.speed = assignment.value[-1].value

    def unbind(self, instances):
        for instance in instances:
            if find(instance):
                del floaters[instance.entity]

    def settle(self):
        return False

    def run(self, pass_, clock):
        if pass_ == Pass.UPDATE and FLOATER not in disabled:
            for floater in list(floaters.values()):
                if not floater.switched_off:
                    floater.rise(clock.dt)
        elif pass_ == Pass.END:
            floaters.clear()
        return []

    def call(self, instance, hook, recorded):
        if hook != HookCall_Action(0) or instance.type_index in disabled:
            return []
        if instance.type_index == MENU:
            print(f"Reversed {len(floaters)}", flush=True)
            return [floater.reverse() for floater in floaters.values()]
        floater = find(instance)
        return [floater.reverse()] if floater else []

    def review_edit(self, instance, edit):
        return edit.value

    def menu_enabled(self, type_index):
        return []

    def get(self, instance, with_state):
        if instance.type_index == MENU:
            return []
        floater = find(instance)
        return floater.values() if floater else None

    def types_on(self, entity):
        return [FLOATER] if entity in floaters else []

    def usage(self):
        return []

    def switch_off(self, instance):
        if floater := find(instance):
            floater.switched_off = True

    def snapshot(self):
        """With none, the editor carries the attributes over a reload by `get` and `bind`."""
        return None

    def restore(self, state):
        pass

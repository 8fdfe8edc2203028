//! Rows, columns and grids, by taffy. Lengths are in points.

use taffy::prelude::{
    AlignContent, AlignItems, Dimension, Display, FlexDirection, NodeId, Rect, Size, Style,
    TaffyTree,
};
use taffy::style_helpers::{TaffyMaxContent, flex, length};
use tenon_schema::glam::Vec2;
use tenon_schema::{Flow, Justify, Layout, Overflow, Widget};

use super::layout::WidgetNode;

/// taffy recurses. A layout that is nested deeper is arranged on its own, so it cannot fit its parent to it.
const MAX_DEPTH: usize = 16;
/// Any more in one layout are left out.
pub(super) const MAX_ARRANGED: usize = 10_000;
const MAX_LENGTH: f32 = 1e6;

/// A widget's corner within its parent, and its size.
pub(super) type Place = (Vec2, Vec2);

/// Gives places to all that the layout of `root` arranges, nested ones too. Returns the size that
/// `root` has then, which is `size` unless it fits itself to them.
pub(super) fn arrange(
    nodes: &[WidgetNode],
    root: usize,
    size: Vec2,
    places: &mut [Option<Place>],
) -> Vec2 {
    let (mut tree, mut added) = (TaffyTree::<()>::new(), Vec::new());
    tree.disable_rounding();
    let mut arrange = || {
        let style = container(
            &nodes[root].widget,
            size.to_array().map(|it| length(usable(it))),
            Style::default(),
        );
        let top = add(&mut tree, nodes, (root, style), 0, &mut added)?;
        tree.compute_layout(top, Size::MAX_CONTENT)?;
        for &(index, id) in &added {
            let it = tree.layout(id)?;
            places[index] = Some((
                Vec2::new(it.location.x, it.location.y),
                Vec2::new(it.size.width, it.size.height),
            ));
        }
        tree.layout(top)
            .map(|it| Vec2::new(it.size.width, it.size.height))
    };
    arrange().unwrap_or(size)
}

fn add(
    tree: &mut TaffyTree,
    nodes: &[WidgetNode],
    (index, style): (usize, Style),
    depth: usize,
    added: &mut Vec<(usize, NodeId)>,
) -> taffy::TaffyResult<NodeId> {
    let (node, mut children) = (&nodes[index], Vec::new());
    let flow = node.widget.layout.unwrap_or_default().flow;
    for &child in node.arranged.iter().filter(|_| depth < MAX_DEPTH) {
        let id = add(
            tree,
            nodes,
            (child, item(&nodes[child].widget, flow)),
            depth + 1,
            added,
        )?;
        added.push((child, id));
        children.push(id);
    }
    tree.new_with_children(style, &children)
}

/// The style of a widget in a layout with this flow.
fn item(widget: &Widget, flow: Flow) -> Style {
    let size = widget.size.to_array().map(usable);
    let (along, is_free) = (usize::from(flow != Flow::Row), size.map(|it| it == 0.0));
    let is_fitted = widget.layout.is_some_and(|it| {
        it.overflow == Overflow::Fit && (it.flow == Flow::Row) == (flow == Flow::Row)
    });
    let grows = is_free[along] && !is_fitted && flow != Flow::Grid;
    let stretch = |is_free: bool| is_free.then_some(AlignItems::STRETCH);
    let style = Style {
        flex_grow: grows.into(),
        flex_shrink: 0.0,
        flex_basis: if grows {
            length(0.0_f32)
        } else {
            Dimension::auto()
        },
        min_size: Size {
            width: length(0.0_f32),
            height: length(0.0_f32),
        },
        align_self: stretch(is_free[usize::from(flow != Flow::Column)]),
        justify_self: stretch(is_free[0]),
        ..Style::default()
    };
    container(
        widget,
        size.map(|it| {
            if it == 0.0 {
                Dimension::auto()
            } else {
                length(it)
            }
        }),
        style,
    )
}

/// Adds a widget's size to `style`, and its own layout if it has one.
fn container(widget: &Widget, mut size: [Dimension; 2], mut style: Style) -> Style {
    if let Some(Layout {
        flow,
        columns,
        gap,
        padding,
        justify,
        align,
        overflow,
    }) = widget.layout
    {
        if overflow == Overflow::Fit {
            size[usize::from(flow != Flow::Row)] = Dimension::auto();
        }
        let along = match justify {
            Justify::Start => AlignContent::START,
            Justify::Center => AlignContent::SAFE_CENTER,
            Justify::End => AlignContent::SAFE_END,
            Justify::Apart => AlignContent::SPACE_BETWEEN,
        };
        style.align_items = match align {
            Justify::Start => AlignItems::START,
            Justify::Center | Justify::Apart => AlignItems::SAFE_CENTER,
            Justify::End => AlignItems::SAFE_END,
        };
        (style.gap, style.padding) = (Size::length(usable(gap)), Rect::length(usable(padding)));
        match flow {
            Flow::Row => style.justify_content = along,
            Flow::Column => {
                (style.flex_direction, style.justify_content) = (FlexDirection::Column, along)
            }
            Flow::Grid => {
                (style.display, style.align_content, style.justify_items) =
                    (Display::Grid, along, style.align_items);
                style.grid_template_columns =
                    (0..columns.clamp(1, 64)).map(|_| flex(1.0_f32)).collect();
                style.grid_auto_rows = [taffy::style_helpers::max_content()].into_iter().collect();
            }
        }
    }
    style.size = Size {
        width: size[0],
        height: size[1],
    };
    style
}

pub(super) fn usable(length: f32) -> f32 {
    if length > 0.0 {
        length.min(MAX_LENGTH)
    } else {
        0.0
    }
}

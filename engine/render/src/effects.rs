//! The passes that work on a whole picture: occlusion, bloom and an author's own shader.

use tenon_assets::SurfaceShader;

use crate::Target;
use crate::context::{Commands, RenderContext, ScreenDraw};
use crate::pipelines::ScreenPass;

/// Finds how much of the sky's light each pixel gets, from the depth that has been drawn.
pub(crate) fn occlusion<'a>(
    context: &mut RenderContext,
    commands: &mut Commands,
    target: &'a Target,
) -> &'a wgpu::TextureView {
    let [noisy, smooth] = target.occlusion(&context.device);
    let (depth, unread) = (
        Some(target.readable_depth(&context.device)),
        context.cache.white.clone(),
    );
    context.cover(
        commands,
        ScreenDraw {
            depth,
            ..ScreenDraw::new(ScreenPass::Occlusion, &unread, noisy)
        },
    );
    context.cover(
        commands,
        ScreenDraw {
            depth,
            ..ScreenDraw::new(ScreenPass::OcclusionBlur, noisy, smooth)
        },
    );
    context.time(commands, "occlusion");
    smooth
}

/// Spreads the glow that has been drawn, and adds it to the picture.
pub(crate) fn bloom(context: &mut RenderContext, commands: &mut Commands, target: &Target) {
    let (glow, levels) = target.glow(&context.device);
    for (larger, smaller) in [&glow.resolved].into_iter().chain(levels).zip(levels) {
        context.cover(
            commands,
            ScreenDraw::new(ScreenPass::BlurDown, larger, smaller),
        );
    }
    for pair in levels.windows(2).rev() {
        context.cover(
            commands,
            ScreenDraw::new(ScreenPass::BlurUp, &pair[1], &pair[0]),
        );
    }
    context.cover(
        commands,
        ScreenDraw::new(ScreenPass::Bloom, &levels[0], target.linear_view()),
    );
    context.time(commands, "bloom");
}

pub(crate) fn authors(
    context: &mut RenderContext,
    commands: &mut Commands,
    target: &Target,
    shader: &SurfaceShader,
) {
    let (picture, copy) = (target.linear_view(), target.copy(&context.device));
    let depth = (shader.shader.reads_depth).then(|| target.readable_depth(&context.device));
    let shader = context.cache.shader(shader);
    context.cover(commands, ScreenDraw::new(ScreenPass::Copy, picture, copy));
    context.cover(
        commands,
        ScreenDraw {
            depth,
            shader: Some(&shader),
            ..ScreenDraw::new(ScreenPass::Author, copy, picture)
        },
    );
    context.time(commands, "screen shader");
}

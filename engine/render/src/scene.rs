//! Draws one view: forward rendering, tone mapped in the same pass so that edges are smoothed after it.
//!
//! The passes are: shadow maps; depth and occlusion; then solid meshes, the sky, the grid, decals, and
//! all that blends; then bloom, an author's shader and the selection's outline. Each runs only if needed.

use glam::{UVec2, Vec2};
use tenon_stage::{Stage, View, ViewSource};

use crate::batches::{Batcher, SortedDraw, record};
use crate::context::{Commands, RenderContext, ScreenDraw};
use crate::lighting::Lighting;
use crate::particles::ParticleBuffers;
use crate::pipelines::{MeshPass, PipelineKey, SceneFeatures, ScreenPass};
use crate::plan::DrawPlan;
use crate::poses::PoseBuffer;
use crate::{Options, RenderStats, Target, effects, frame, lamps};

pub(crate) struct ViewRenderer {
    batcher: Batcher,
    lighting: Lighting,
    particles: ParticleBuffers,
}

impl ViewRenderer {
    pub(crate) fn new(context: &RenderContext, shadow_size: u32) -> Self {
        Self {
            batcher: Batcher::default(),
            lighting: Lighting::new(context, shadow_size),
            particles: ParticleBuffers::new(&context.device),
        }
    }

    /// Submits the work, and adds what it took to `stats`.
    pub(crate) fn draw(
        &mut self,
        context: &mut RenderContext,
        (stage, view, options): (&Stage, &View, &Options),
        target: &Target,
        stats: &mut RenderStats,
    ) {
        let plan = self.prepare(context, (stage, view, options), target.size(), stats);
        let (environment, mut commands) = (stage.environment(), context.commands());
        let features = SceneFeatures {
            lamps: !plan.lamps.all.is_empty(),
            lamp_shadows: !plan.lamps.maps.is_empty(),
            environment: environment.is_some(),
            bloom: environment.is_some_and(|it| it.settings.bloom.is_some()),
        };
        let is_for_player = view.source != ViewSource::Free
            && options.sky
            && stage
                .camera_of(view)
                .is_none_or(|it| it.role != tenon_schema::CameraRole::Texture);
        let shader = environment
            .and_then(|it| it.shader.as_ref())
            .filter(|_| is_for_player);
        let has_occlusion = environment.is_some_and(|it| it.settings.occlusion.is_some());
        let has_depth = has_occlusion
            || !plan.decals.is_empty()
            || shader.is_some_and(|it| it.shader.reads_depth);
        if let Some(panorama) = environment.and_then(|it| it.panorama.as_ref()) {
            self.lighting.set_sky(context, &mut commands, panorama);
        }
        context.time(&mut commands, "uploads");

        self.draw_shadows(context, &mut commands, &plan);
        let depth = has_depth.then(|| self.draw_depth(context, &mut commands, &plan, target));
        let occlusion = has_occlusion.then(|| effects::occlusion(context, &mut commands, target));
        let lighting = self.lighting.bind(context, occlusion, depth);
        self.draw_scene(
            context,
            &mut commands,
            (&plan, features, &lighting),
            options,
            target,
        );
        if features.bloom {
            effects::bloom(context, &mut commands, target);
        }
        if let Some(shader) = shader {
            effects::authors(context, &mut commands, target, shader);
        }
        if let Some(bounds) = plan.selected_bounds {
            let rect = lamps::screen_rect(view, bounds);
            self.draw_outline(
                context,
                &mut commands,
                &plan,
                (rect, options.outline_pixels),
                target,
            );
        }
        context.submit(commands);
    }

    /// Culls, batches and uploads.
    fn prepare(
        &mut self,
        context: &mut RenderContext,
        (stage, view, options): (&Stage, &View, &Options),
        size: [u32; 2],
        stats: &mut RenderStats,
    ) -> DrawPlan {
        let mut poses = PoseBuffer::new(stage, options.preview);
        let plan = DrawPlan::new(
            (stage, view, options),
            &self.lighting,
            &mut self.batcher,
            &mut poses,
            &mut context.cache,
        );
        self.particles.write(context, &plan.particles);
        self.lighting
            .reserve_lamp_maps(&context.device, plan.lamps.maps.len());

        let RenderContext {
            device,
            queue,
            buffers,
            ..
        } = context;
        let (frame, passes) = frame::uniforms(stage, view, size, &plan, options);
        let instances = &self.batcher.instances;
        buffers.frame.write(device, queue, &[frame]);
        buffers.passes.write(device, queue, &passes);
        buffers.lamps.write(device, queue, &plan.lamps.all);
        buffers.tiles.write(device, queue, &plan.lamps.tiles);
        buffers.instances.write(device, queue, instances);
        buffers
            .pose_starts
            .write(device, queue, &poses.starts(instances, plan.mesh_draws()));
        buffers.poses.write(device, queue, &poses.matrices);
        stats.uploaded_bytes += buffers.placements.mirror(device, queue, stage.placements())
            + buffers
                .instance_materials
                .mirror(device, queue, stage.instance_materials())
            + buffers
                .parameters
                .mirror(device, queue, stage.parameter_blocks())
            + size_of_val(poses.matrices.as_slice());
        stats.visible += plan.visible;
        stats.draws += plan.mesh_draws().count();
        stats.particles += plan
            .particles
            .draws
            .iter()
            .map(|it| it.instances.len())
            .sum::<usize>();
        plan
    }

    fn draw_shadows(&self, context: &mut RenderContext, commands: &mut Commands, plan: &DrawPlan) {
        let (of_sun, of_lamps) = (
            &self.lighting.sun_maps.layers,
            &self.lighting.lamp_maps.layers,
        );
        for (index, draws) in &plan.shadows {
            let map = of_sun
                .get(*index)
                .unwrap_or_else(|| &of_lamps[index - of_sun.len()]);
            let mut pass = context.begin(commands, 1 + index, &depth_only("shadow", map, 1.0));
            pass.set_bind_group(2, &self.lighting.blank, &[]);
            record(&mut pass, MeshPass::Shadow, draws, &mut context.pipelines);
        }
        context.time(commands, "shadows");
    }

    fn draw_depth<'a>(
        &self,
        context: &mut RenderContext,
        commands: &mut Commands,
        plan: &DrawPlan,
        target: &'a Target,
    ) -> &'a wgpu::TextureView {
        let depth = target.readable_depth(&context.device);
        let mut pass = context.begin(commands, 0, &depth_only("depth", depth, 0.0));
        pass.set_bind_group(2, &self.lighting.blank, &[]);
        record(
            &mut pass,
            MeshPass::Depth,
            &plan.solid,
            &mut context.pipelines,
        );
        drop(pass);
        context.time(commands, "depth");
        depth
    }

    fn draw_scene(
        &self,
        context: &mut RenderContext,
        commands: &mut Commands,
        (plan, features, lighting): (&DrawPlan, SceneFeatures, &wgpu::BindGroup),
        options: &Options,
        target: &Target,
    ) {
        let glow = features.bloom.then(|| &target.glow(&context.device).0);
        let colors = [&target.color]
            .into_iter()
            .chain(glow)
            .map(|it| Some(it.cleared()));
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &Vec::from_iter(colors),
            depth_stencil_attachment: cleared_depth(&target.depth, 0.0, wgpu::StoreOp::Discard),
            ..Default::default()
        };
        let (mut pass, lit) = (
            context.begin(commands, 0, &descriptor),
            MeshPass::Lit(features),
        );
        pass.set_bind_group(2, lighting, &[]);
        record(&mut pass, lit, &plan.solid, &mut context.pipelines);
        let empty = crate::layouts::bind(&context.device, &context.layouts.empty, []);
        pass.set_bind_group(1, &empty, &[]);
        for (wanted, pipeline, corners) in [
            (options.sky, PipelineKey::Sky(features), 3),
            (options.grid, PipelineKey::Grid(features), 4),
        ] {
            if wanted && context.pipelines.set(&mut pass, pipeline, None) {
                pass.draw(0..corners, 0..1);
            }
        }
        record(&mut pass, lit, &plan.decals, &mut context.pipelines);
        for draw in &plan.sorted {
            match draw {
                SortedDraw::Mesh(draw) => record(
                    &mut pass,
                    lit,
                    std::slice::from_ref(draw),
                    &mut context.pipelines,
                ),
                SortedDraw::Particles(index) => self.particles.record(
                    context,
                    &mut pass,
                    features,
                    &plan.particles.draws[*index],
                ),
            }
        }
        drop(pass);
        context.time(commands, "scene");
    }

    /// Touches only the pixels within `width` of the part of the screen between `min` and `max`.
    fn draw_outline(
        &self,
        context: &mut RenderContext,
        commands: &mut Commands,
        plan: &DrawPlan,
        ((min, max), width): ((Vec2, Vec2), f32),
        target: &Target,
    ) {
        let size = UVec2::from(target.size());
        let min = (min * size.as_vec2() - width - 2.0).as_uvec2().min(size);
        let max = (max * size.as_vec2() + width + 2.0).as_uvec2().min(size);
        if !min.cmplt(max).all() {
            return;
        }
        let mask = target.mask(&context.device);
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("mask"),
            color_attachments: &[Some(mask.cleared())],
            ..Default::default()
        };
        let mut pass = context.begin(commands, 0, &descriptor);
        pass.set_bind_group(2, &self.lighting.blank, &[]);
        record(
            &mut pass,
            MeshPass::Mask,
            &plan.selected,
            &mut context.pipelines,
        );
        drop(pass);

        let outline = ScreenDraw::new(ScreenPass::Outline, &mask.resolved, target.linear_view());
        context.cover_part(commands, outline, |pass| {
            pass.set_scissor_rect(min.x, min.y, max.x - min.x, max.y - min.y)
        });
    }
}

fn depth_only<'a>(
    label: &'a str,
    view: &'a wgpu::TextureView,
    farthest: f32,
) -> wgpu::RenderPassDescriptor<'a> {
    wgpu::RenderPassDescriptor {
        label: Some(label),
        depth_stencil_attachment: cleared_depth(view, farthest, wgpu::StoreOp::Store),
        ..Default::default()
    }
}

fn cleared_depth(
    view: &wgpu::TextureView,
    depth: f32,
    store: wgpu::StoreOp,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations {
        load: wgpu::LoadOp::Clear(depth),
        store,
    });
    Some(wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops,
        stencil_ops: None,
    })
}

//! Translates a shader as each platform's game will.

use naga::back::{hlsl, msl, spv};
use tenon_assets::Shader;

use crate::compile::validated;

/// Fails with the name of a graphics API that `shader` cannot be translated for, and the cause.
pub fn check_backends(shader: &Shader) -> Result<(), String> {
    let (module, info) =
        validated(&shader.wgsl, shader.is_for_screen).map_err(|(_, cause)| cause)?;
    let failed = |api: &str, cause: &dyn std::fmt::Display| {
        format!("it cannot be translated for {api}: {cause}")
    };
    spv::write_vec(&module, &info, &spv::Options::default(), None)
        .map_err(|it| failed("Vulkan", &it))?;

    let options = msl::Options {
        lang_version: (2, 4),
        ..msl::Options::default()
    };
    let (_, translation) =
        msl::write_string(&module, &info, &options, &msl::PipelineOptions::default())
            .map_err(|it| failed("Metal", &it))?;
    for entry_point in translation.entry_point_names {
        entry_point.map_err(|it| failed("Metal", &it))?;
    }

    let (options, pipeline) = (hlsl::Options::default(), hlsl::PipelineOptions::default());
    let written =
        hlsl::Writer::new(&mut String::new(), &options, &pipeline).write(&module, &info, None);
    for entry_point in written
        .map_err(|it| failed("DirectX", &it))?
        .entry_point_names
    {
        entry_point.map_err(|it| failed("DirectX", &it))?;
    }
    Ok(())
}

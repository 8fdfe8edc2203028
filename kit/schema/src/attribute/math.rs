//! Vectors, rays, matrices and colours as attributes.

use glam::{
    Affine2, Affine3A, IVec2, IVec3, IVec4, Mat2, Mat3, Mat3A, Mat4, Quat, UVec2, UVec3, UVec4,
    Vec2, Vec3, Vec3A, Vec4,
};

use super::attribute_as;
use crate::{Color, Ray, Shape};

attribute_as! {
    Vec2 as [f32; 2], Some(Shape::Vec2), Vec2::to_array, Vec2::from_array;
    Vec3 as [f32; 3], Some(Shape::Vec3), Vec3::to_array, Vec3::from_array;
    Vec3A as [f32; 3], Some(Shape::Vec3), Vec3A::to_array, Vec3A::from_array;
    Vec4 as [f32; 4], Some(Shape::Vec4), Vec4::to_array, Vec4::from_array;
    Quat as [f32; 4], Some(Shape::Quat), |q| q.to_array(), Quat::from_array;
    Color as [f32; 4], Some(Shape::Color), |color| color.to_array(), Color::from_array;
    Ray as (Vec3, Vec3), None, |ray| (ray.origin, ray.direction), |(origin, direction)| Ray { origin, direction };
    IVec2 as [i32; 2], None, IVec2::to_array, IVec2::from_array;
    IVec3 as [i32; 3], None, IVec3::to_array, IVec3::from_array;
    IVec4 as [i32; 4], None, IVec4::to_array, IVec4::from_array;
    UVec2 as [u32; 2], None, UVec2::to_array, UVec2::from_array;
    UVec3 as [u32; 3], None, UVec3::to_array, UVec3::from_array;
    UVec4 as [u32; 4], None, UVec4::to_array, UVec4::from_array;
    Mat2 as [f32; 4], None, Mat2::to_cols_array, |cols| Mat2::from_cols_array(&cols);
    Mat3 as [f32; 9], None, Mat3::to_cols_array, |cols| Mat3::from_cols_array(&cols);
    Mat3A as [f32; 9], None, Mat3A::to_cols_array, |cols| Mat3A::from_cols_array(&cols);
    Mat4 as [f32; 16], None, Mat4::to_cols_array, |cols| Mat4::from_cols_array(&cols);
    Affine2 as [f32; 6], None, Affine2::to_cols_array, |cols| Affine2::from_cols_array(&cols);
    Affine3A as [f32; 12], None, Affine3A::to_cols_array, |cols| Affine3A::from_cols_array(&cols);
}

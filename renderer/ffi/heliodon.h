// Heliodon's C API. Generated from renderer/ffi: run `UPDATE_HEADER=1 cargo test --test embedding header`.
//
// - A pointer is null, or good for its type and count throughout the call. A null that is needed is an error.
// - Vulkan handles are live, and are what their descriptions say.
// - One thread at a time uses an object, and a callback doesn't use the object that called it.
// - Set each struct's `struct_size`. Matrices are column-major.

#ifndef HELIODON_H
#define HELIODON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

// The most lamps that a scene, or the input of a planner, can have.
#define HELIODON_MAX_LAMPS 8192

// The most cascades that a view can have.
#define HELIODON_MAX_CASCADES 8

// How a call ended. The object's log is given the cause of a failure.
typedef enum {
    // It succeeded.
    HELIODON_RESULT_OK = 0,
    // An argument is null, out of range or malformed, or the call is out of order.
    HELIODON_RESULT_INVALID = 1,
    // An id outlived the thing that it named.
    HELIODON_RESULT_STALE_HANDLE = 2,
    // Something else still uses what was to be changed or removed.
    HELIODON_RESULT_IN_USE = 3,
    // The device lacks something that Heliodon needs.
    HELIODON_RESULT_UNSUPPORTED = 4,
    // Host or device memory ran out.
    HELIODON_RESULT_OUT_OF_MEMORY = 5,
    // The passes of a frame don't fit together.
    HELIODON_RESULT_GRAPH = 6,
    // A Vulkan call failed.
    HELIODON_RESULT_VULKAN = 7,
    // A bug in Heliodon. The object refuses every later call but its destruction.
    HELIODON_RESULT_PANIC = 8,
} HeliodonResult;

// A skeleton that has a place in one scene, plays clips, and carries and deforms instances. Change what you like,
// then call `heliodon_actor_update` once a frame.
typedef struct HeliodonActor HeliodonActor;

// An animation, for any skeleton that has the joints and values that it names. Any threads may share one.
typedef struct HeliodonClip HeliodonClip;

// An environment map. It never changes, so any threads may share it.
typedef struct HeliodonEnvironment HeliodonEnvironment;

// What a view remembers of its last frames. Use it with one renderer, once a frame at most.
typedef struct HeliodonHistory HeliodonHistory;

// Shares out and caches the lamps' shadows for one view. It assumes that each plan's work is done: after a frame that
// was dropped, invalidate everything.
typedef struct HeliodonLampPlanner HeliodonLampPlanner;

// Fits, schedules and caches the cascades of one view. It assumes that each plan's work is done.
typedef struct HeliodonPlanner HeliodonPlanner;

// Records frames on a borrowed device. It never submits or waits.
//
// Each frame is `heliodon_frame_begin`, any other `heliodon_frame_` calls, `heliodon_frame_record`, the host's
// own submission, and `heliodon_frame_submitted`.
typedef struct HeliodonRenderer HeliodonRenderer;

// A world to draw. It holds no Vulkan object. It can't be edited while a frame that was begun with it is open.
typedef struct HeliodonScene HeliodonScene;

// One view's shadow maps and their cache. Use it with one renderer, once a frame at most.
typedef struct HeliodonShadows HeliodonShadows;

// Joints, and further values that clips can animate, such as morph weights. Any threads may share one.
typedef struct HeliodonSkeleton HeliodonSkeleton;

// The joints that deform a mesh, in the order that its rigging numbers them. Any threads may share one.
typedef struct HeliodonSkin HeliodonSkin;

// Where an object sends its messages. The object keeps a copy.
typedef struct {
    // Gets each failure's code and cause, and notes with `HELIODON_RESULT_OK`. The text lasts for the call.
    void (*write)(void *user, HeliodonResult result, const char *text);
    // Passed to `write`.
    void *user;
} HeliodonLog;

// Names an instance in the scene that gave it out.
typedef uint64_t HeliodonInstanceId;

// How an instance follows an actor.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // What carries it. With a skin, this carries only vertices that have no weight.
    uint32_t joint;
    // Null, or 16 numbers: from the mesh to that joint.
    const double *offset;
    // What deforms it, or null.
    const HeliodonSkin *skin;
    // Which of the skeleton's values is its first morph weight,
    uint32_t first_weight;
    // and how many it has.
    uint32_t weight_count;
} HeliodonAttachment;

// How often an instance changes, which decides how its shadow is drawn.
typedef uint32_t HeliodonMobility;

// A clip that is playing. Each translation, rotation, scale and value is the weighted mean of the layers that animate
// it. Where their weights sum to less than 1, the skeleton at rest makes up the difference.
typedef struct {
    // What plays.
    const HeliodonClip *clip;
    // The seconds into it, counting every lap.
    double time;
    // How many of those pass in one of the actor's. It may be negative.
    double speed;
    // Zero or more.
    double weight;
    // Start again after the last key. Otherwise that key holds.
    bool looped;
} HeliodonLayer;

// A point or a direction.
typedef struct {
    double x;
    double y;
    double z;
} HeliodonVec3;

// A joint's place within its parent: it scales, then turns, then moves.
typedef struct {
    // In the parent's space.
    HeliodonVec3 translation;
    // A quaternion's x, y, z and w, of any length but zero.
    double rotation[4];
    // Along the joint's own axes.
    HeliodonVec3 scale;
} HeliodonTransform;

// Where a joint is.
typedef struct {
    // Within its parent.
    HeliodonTransform local;
    // From the joint to the world.
    double world_from_joint[16];
} HeliodonJointPose;

// One layer of an image that the host owns.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // The image, with one sample and one level. Its usage must allow what the frame does with it.
    VkImage image;
    // A 2D view of the layer. To be sampled, a depth buffer's must name only the depth aspect.
    VkImageView view;
    // The view's format.
    VkFormat format;
    // Width and height.
    VkExtent2D extent;
    // Which layer, or cube face.
    uint32_t layer;
    // Its layout when the frame's commands start; undefined if its contents don't matter.
    VkImageLayout layout_before;
    // The layout to leave it in.
    VkImageLayout layout_after;
} HeliodonImage;

// Names an image in the frame that imported it; 0 is none.
typedef uint64_t HeliodonImageId;

// An engine's own matrices. Clip-space depth runs over 0..1.
typedef struct {
    // Rigid, and of either handedness.
    double view_from_world[16];
    // Perspective or orthographic. It may be off-centre, jittered or infinite.
    double clip_from_view[16];
    // Depth is 1 at the near plane and 0 at the far one.
    bool reversed_depth;
    // Clip-space +Y is the top of the picture, as in Direct3D, or Vulkan with a negative viewport.
    bool y_up;
} HeliodonCamera;

// The lit scene, or a debug display.
typedef uint32_t HeliodonDisplay;

// An axis-aligned box. It is empty if `min` exceeds `max` on any axis.
typedef struct {
    // The lowest corner.
    HeliodonVec3 min;
    // The highest corner.
    HeliodonVec3 max;
} HeliodonBox;

// What shows where no surface does.
typedef uint32_t HeliodonBackground;

// How light is brought into a display's range.
typedef uint32_t HeliodonToneCurve;

// What finishes a picture. Start from `heliodon_effects_default`; with every field zero, all are off.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // The share of light that spreads into a glow, 0 to 1.
    double bloom;
    // How many stops brighter than usual the picture is.
    double exposure;
    // How light is brought into a display's range.
    HeliodonToneCurve tone_curve;
    // How many translucent layers are put in order in each pixel, up to 16.
    uint32_t sorted_layers;
    // Smooth edges over time. It takes a `HeliodonHistory`.
    bool antialiasing;
    // Sky light reaches a surface only as far as that sees the sky. It takes `heliodon_frame_cast_all`.
    bool sky_shadow;
    // Glossy surfaces show the sky itself.
    bool reflections;
    // Expose for the light on what is in view.
    bool adaptation;
    // Hide the steps of an 8-bit target in faint noise.
    bool dither;
} HeliodonEffects;

// One picture of a scene. The fields after `sun_color` may be left zero.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // Where it is taken from.
    HeliodonCamera camera;
    // Points at the sun.
    HeliodonVec3 to_sun;
    // Linear colour and brightness; white is a clear noon. A black sun casts no shadows.
    float sun_color[3];
    // The lit scene, or a debug display.
    HeliodonDisplay display;
    // The world's vertical; zero is +Y.
    HeliodonVec3 up;
    // Where there is haze with light shafts.
    HeliodonBox fog_bounds;
    // The share of light that it scatters in each unit of distance; 0 for no fog.
    double fog_density;
    // Boxes, in view or not, that the cascades should be up to date for.
    const HeliodonBox *also_needed;
    // How many.
    size_t also_needed_count;
    // Samples in each pixel, such as 4; 0 is 1.
    uint32_t samples;
    // The sun shines alike from anywhere, instead of reddening and setting.
    bool studio_light;
    // Write linear light to a floating-point target, with no tone mapping.
    bool linear_hdr;
    // Add short screen-space shadows. They apply only with one sample.
    bool contact_shadows;
    // Other cameras, such as a probe's, will read this view's shadows.
    bool has_secondary_views;
    // This view reads shadows that were cast for another, as a probe's face does.
    bool secondary;
    // Draw every mesh exactly, with no level of detail.
    bool full_detail;
    // The sky is `sky_color` from everywhere, and not the atmosphere.
    bool even_sky;
    // Linear; 1 is about as bright as a white surface in the sun.
    float sky_color[3];
    // What a white sun gives at noon, in lux, which is what weighs it and the sky against lamps; 0 is 100,000.
    float sun_lux;
    // With no adaptation, a scene that has lamps is exposed for at least this many lux; 0 is 25.
    float white_lux;
    // What shows where no surface does.
    HeliodonBackground background;
    // Linear.
    float background_color[3];
    // An environment map in place of any other sky, or null.
    const HeliodonEnvironment *environment;
    // How far that is turned, in radians, clockwise as seen from above.
    double sky_turn;
    // What finishes the picture; null is all effects.
    const HeliodonEffects *effects;
} HeliodonView;

// Names the shadows that a frame cast, within that frame; 0 is none.
typedef uint64_t HeliodonShadowMapId;

// Which cascades an entity casts into.
typedef uint32_t HeliodonReach;

// A caster that moves or deforms, in this frame.
typedef struct {
    // Holds all of it.
    HeliodonBox bounds;
    // Must differ between entities, and change whenever this one's shadow does.
    uint64_t revision;
    // Which cascades it casts into.
    HeliodonReach reach;
} HeliodonEntity;

// One frame's view and world.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // The view that the cascades serve.
    HeliodonCamera camera;
    // Points at the sun.
    HeliodonVec3 to_sun;
    // The world's vertical; zero is +Y.
    HeliodonVec3 up;
    // Holds everything that shows shadows. The tighter it is, the sharper they are.
    HeliodonBox receivers;
    // Holds every caster. Only the soft filter needs it.
    HeliodonBox casters;
    // No visible receiver has a smaller view depth; 0 if that isn't known.
    double nearest_receiver;
    // Every opaque or alpha-masked entity that casts.
    const HeliodonEntity *entities;
    // How many.
    size_t entity_count;
    // If `has_tint_map` is set, every translucent entity that casts.
    const HeliodonEntity *translucent;
    // How many.
    size_t translucent_count;
    // Boxes, in view or not, that cascades should be up to date for.
    const HeliodonBox *also_needed;
    // How many.
    size_t also_needed_count;
    // The last cascade covers the shadow distance all round the eye, for mirrors and probes.
    bool all_round;
    // The host keeps a tint map for translucent casters. Only a planner takes this.
    bool has_tint_map;
    // The air in front of the nearest receiver receives too.
    bool foggy;
    // Smaller boxes that together hold every receiver and caster, such as a world's chunks, or none. With them, a
    // far mountain costs near shadows no sharpness.
    const HeliodonBox *parts;
    // How many.
    size_t part_count;
} HeliodonPlanInput;

// A window on the world as the sun sees it.
typedef struct {
    // Its layer in the shadow image, from 0 for the finest.
    size_t index;
    // The view depth at which the cascade before it ends.
    double near_depth;
    // The view depth at which it ends.
    double far_depth;
    // The sun that it was drawn with.
    HeliodonVec3 to_sun;
    // A texel's width and height in world units.
    double texel_size[2];
    // How far, in world units, a caster's level of detail may stray from its true surface.
    double caster_tolerance;
    // Swaying casters are entities here, and must be left out of its static regions.
    bool windy;
} HeliodonCascade;

// A rectangle of texels.
typedef struct {
    uint32_t x;
    uint32_t y;
    uint32_t width;
    uint32_t height;
} HeliodonRect;

// Part of a layer to draw casters into, with a viewport over the whole layer, depth clamp on and a less-than
// depth test.
typedef struct {
    // Draw no texel outside this.
    HeliodonRect scissor;
    // To clip space, in which +Y is down the layer. Multiply a model matrix by it before narrowing to float.
    double clip_from_world[16];
    // The entities to draw, as indices in the input's `entities` or `translucent`. Draw no others.
    const size_t *entities;
    // How many.
    size_t entity_count;
    // Heliodon's own.
    const void *source;
} HeliodonRegion;

// What a host's callback is asked to draw. Rendering has begun, the tiles are cleared, and the viewport and
// scissor are set. It lasts for the call.
typedef struct {
    // Record into this.
    VkCommandBuffer commands;
    // The cascade.
    HeliodonCascade cascade;
    // The part of it to draw, with its matrix.
    HeliodonRegion region;
    // Draw the entities that the region lists. Otherwise draw the static casters that touch it.
    bool entities;
} HeliodonCasterBatch;

// Records the casters of one batch. It must return: no exception or `longjmp` may leave it.
typedef void (*HeliodonDrawCasters)(void *user, const HeliodonCasterBatch *batch);

// What a host's shaders bind to use the GLSL include. They are good for this frame's commands.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // The uniform buffer, for `HELIODON_BINDING`.
    VkDescriptorBufferInfo uniforms;
    // A combined image sampler, for the next binding.
    VkDescriptorImageInfo depth_map;
    // A combined image sampler for the one after, if the shader defines `HELIODON_TINTED`.
    VkDescriptorImageInfo tint_map;
} HeliodonBindings;

// A pass of the host's own. Its attachments keep what they held.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // Names it in tools.
    const char *name;
    // The colour attachment, or 0.
    HeliodonImageId color;
    // The depth attachment, or 0.
    HeliodonImageId depth;
    // The images that its shaders sample.
    const HeliodonImageId *sampled;
    // How many.
    size_t sampled_count;
    // Records it. If it has attachments, rendering has begun, and the viewport and scissor are set.
    void (*record)(void *user, VkCommandBuffer commands);
    // Passed to `record`.
    void *user;
} HeliodonPass;

// Where a lamp's light goes.
typedef uint32_t HeliodonLampKind;

// A light as glTF's `KHR_lights_punctual` defines it. A point light may leave the fields after `intensity` zero.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // Where it is.
    HeliodonVec3 position;
    // Linear.
    float color[3];
    // In candela; or if it is directional, in lux. At 0 it is off.
    float intensity;
    // The distance at which it has faded out; 0 for as far as it gives a thousandth of a lux.
    double range;
    // The way that it shines.
    HeliodonVec3 direction;
    // In radians from a spot's axis: where its light starts to fade,
    double inner_angle;
    // and where it has faded out, which is pi/2 at most.
    double outer_angle;
    // What lies within this distance along each of its axes, as its own bulb does, casts no shadow from it.
    double clearance;
    // Point, spot or directional.
    HeliodonLampKind kind;
    // It casts no shadows.
    bool shadowless;
} HeliodonLamp;

// Names a lamp in the scene that gave it out.
typedef uint64_t HeliodonLampId;

// The state that a host's caster pipelines must have. They draw with dynamic rendering, to a depth attachment
// alone, with a dynamic viewport and scissor. They may cull back faces only for closed meshes.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // The depth attachment's format.
    VkFormat depth_format;
    // Depth clamp, no culling and no depth bias.
    VkPipelineRasterizationStateCreateInfo rasterization;
    // A less-than test that writes.
    VkPipelineDepthStencilStateCreateInfo depth_stencil;
} HeliodonCasterPipeline;

// One frame's view and lamps.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // The view that the maps serve.
    HeliodonCamera camera;
    // The world's vertical; zero is +Y.
    HeliodonVec3 up;
    // Holds everything that shows shadows.
    HeliodonBox receivers;
    // Every lamp. Each is known by its place, so keep that from frame to frame, and fill gaps with lamps that are off.
    const HeliodonLamp *lamps;
    // How many.
    size_t lamp_count;
    // The places of all lamps that may differ from the last frame's; or null, to have each compared.
    const size_t *changed;
    // How many.
    size_t changed_count;
    // Every entity that casts.
    const HeliodonEntity *entities;
    // How many.
    size_t entity_count;
    // Boxes, in view or not, that the maps should be up to date for.
    const HeliodonBox *also_needed;
    // How many.
    size_t also_needed_count;
    // Every face is kept up to date, for mirrors and probes.
    bool all_round;
} HeliodonLampInput;

// Part of one of a lamp's maps to draw casters into, with depth clamp, a less-than test, and a fragment shader that
// writes the include's `heliodonLampDepth()`. Draw back faces too, unless a mesh is closed and the lamp is outside it.
typedef struct {
    // Which of the input's lamps.
    size_t lamp;
    // Set the viewport to this.
    HeliodonRect viewport;
    // Draw no texel outside this.
    HeliodonRect scissor;
    // To clip space, in which +Y is down the atlas. Multiply a model matrix by it before narrowing to float.
    double clip_from_world[16];
    // The lamp's position; or for a directional one, the middle of the window.
    HeliodonVec3 origin;
    // A level of detail may stray by the first of these, plus the second times its distance from the origin.
    double caster_tolerance[2];
    // The entities to draw, as indices in the input's. Draw no others.
    const size_t *entities;
    // How many.
    size_t entity_count;
    // Swaying casters are entities here, and must be left out of its static regions.
    bool windy;
    // Heliodon's own.
    const void *source;
} HeliodonLampRegion;

// What a host's callback is asked to draw for a lamp. Rendering has begun, the tiles are cleared, and the viewport and
// scissor are set. It lasts for the call.
typedef struct {
    // Record into this.
    VkCommandBuffer commands;
    // The part of one of its maps to draw, with its matrix.
    HeliodonLampRegion region;
    // Draw the entities that the region lists. Otherwise draw the static casters that touch it.
    bool entities;
} HeliodonLampBatch;

// Records the casters of one batch. It must return: no exception or `longjmp` may leave it.
typedef void (*HeliodonDrawLampCasters)(void *user, const HeliodonLampBatch *batch);

// What a host's shaders bind to use the GLSL include's lookup for lamps. They are good for this frame's commands.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // The storage buffer, for `HELIODON_LAMP_BINDING`.
    VkDescriptorBufferInfo rows;
    // A combined image sampler, for the next binding.
    VkDescriptorImageInfo atlas;
} HeliodonLampBindings;

// How shadow edges are drawn. The GLSL include's `HELIODON_FILTER` takes the same numbers.
typedef uint32_t HeliodonFilter;

// How shadows are drawn. Start from `heliodon_settings_preset`. Distances are in the scene's own units.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // The view depth at which shadows have faded out; 0 follows the scene's size.
    double distance;
    // How many cascades.
    uint32_t cascades;
    // Texels along a cascade's side: a multiple of 64, from 256 to 8192.
    uint32_t resolution;
    // The view depths at which the first cascades end, then zeros.
    double splits[HELIODON_MAX_CASCADES];
    // How the other splits are spaced: 0 evenly, 1 logarithmically.
    double split_blend;
    // How many cascades entities cast into. 0 is all, except that the last leaves out small, moving ones.
    uint32_t entity_cascades;
    // The most frames that the last cascade may lag a moving sun, 1 to 32.
    uint32_t update_interval;
    // Swaying casters move their shadows in the cascades that start before this depth.
    double wind_distance;
    // The sun's angular diameter in degrees, for the soft filter.
    double sun_diameter;
    // How much of a light a shadow takes away, 0 to 1.
    double strength;
    // Scales the allowance for the rounding of stored depths.
    double depth_bias;
    // Scales the allowance along the receiver's normal.
    double normal_bias;
    // How edges are drawn.
    HeliodonFilter filter;
    // Keep what was drawn. Without it, every map is redrawn whole in every frame.
    bool cache;
    // MiB for the lamps' maps, 4 to 512, on top of the sun's. At 0 the two share what the sun's would take alone.
    uint32_t lamp_memory;
} HeliodonSettings;

// A rectangle of tiles' place in a layer and in the pool.
typedef struct {
    // Its texels in the layer.
    HeliodonRect layer;
    // Its first texel in the pool.
    uint32_t pool[2];
} HeliodonTileCopy;

// One frame's work on the atlas, in the order to do it in. It and all that it points to last until its planner plans
// again or is destroyed.
typedef struct {
    // Width and height of the atlas: one layer of 16-bit depths.
    uint32_t atlas_size[2];
    // The same for the pool, which is used only if there are entities.
    uint32_t pool_size[2];
    // The size of the storage buffer that `heliodon_lamp_planner_rows` fills.
    size_t row_bytes;
    // Copy these from the pool to the atlas.
    const HeliodonTileCopy *restore;
    // How many.
    size_t restore_count;
    // Clear these to depth 1.
    const HeliodonRect *clear;
    // How many.
    size_t clear_count;
    // Draw static casters into these.
    const HeliodonLampRegion *statics;
    // How many.
    size_t static_count;
    // Copy these from the atlas to the pool.
    const HeliodonTileCopy *save;
    // How many.
    size_t save_count;
    // Draw entities into these.
    const HeliodonLampRegion *entities;
    // How many.
    size_t entity_count;
} HeliodonLampPlan;

// What a material's alpha means.
typedef uint32_t HeliodonAlpha;

// Names a texture in the scene that gave it out.
typedef uint64_t HeliodonTextureId;

// What lies beyond a texture's edge.
typedef uint32_t HeliodonWrap;

// A texture, and how a material reads it.
typedef struct {
    // The texture, or 0.
    HeliodonTextureId texture;
    // Applied to the coordinates: two columns, then the offset.
    float transform[6];
    // Along u and along v.
    HeliodonWrap wrap[2];
    // Which of the mesh's two sets of texture coordinates to use.
    uint8_t uv_set;
    // Magnify into crisp squares.
    bool nearest;
} HeliodonTextureSlot;

// glTF's metallic-roughness material, with linear colours. Start from `heliodon_material_defaults`.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // Colour and alpha; vertex colours multiply it too.
    float base_color[4];
    // 0 for a dielectric, 1 for a metal.
    float metallic;
    // Perceptual roughness, 0 to 1.
    float roughness;
    // Light given off; 1 is about as bright as a white surface in the sun.
    float emissive[3];
    // Scales the tilt in the normal texture.
    float normal_scale;
    // How much of the occlusion texture applies, 0 to 1.
    float occlusion_strength;
    // The share of light that passes through as through thin glass.
    float transmission;
    // The share of light that the top of the mesh's box reflects as a flat mirror.
    float mirror;
    // How far wind moves a vertex, weighed by the first coordinate of UV set 1.
    float sway[3];
    // What alpha means.
    HeliodonAlpha alpha;
    // For `HELIODON_ALPHA_MASK`.
    float alpha_cutoff;
    // Show back faces. Both faces cast either way.
    bool double_sided;
    // Show the base colour with no lighting.
    bool unlit;
    // sRGB colour, and alpha.
    HeliodonTextureSlot base_color_texture;
    // Roughness in green, metalness in blue.
    HeliodonTextureSlot metallic_roughness_texture;
    // Tangent-space normals, with +Y up.
    HeliodonTextureSlot normal_texture;
    // Ambient occlusion in red.
    HeliodonTextureSlot occlusion_texture;
    // sRGB emission.
    HeliodonTextureSlot emissive_texture;
} HeliodonMaterial;

// Names a material in the scene that gave it out.
typedef uint64_t HeliodonMaterialId;

// Where a ray first meets a scene.
typedef struct {
    // What it met, or 0 for nothing.
    HeliodonInstanceId instance;
    // In the world.
    HeliodonVec3 point;
    // The triangle's unit normal, on the side that was met.
    HeliodonVec3 normal;
    // From the ray's origin, or from the camera's near plane.
    double distance;
} HeliodonHit;

// The steps that bring a cascade's layer up to date. Do each for every cascade before the next.
typedef struct {
    // The cascade.
    HeliodonCascade cascade;
    // Copy these from the pool to the layer.
    const HeliodonTileCopy *restore;
    // How many.
    size_t restore_count;
    // Clear these to depth 1.
    const HeliodonRect *clear;
    // How many.
    size_t clear_count;
    // Draw static casters into these.
    const HeliodonRegion *statics;
    // How many.
    size_t static_count;
    // Copy these from the layer to the pool.
    const HeliodonTileCopy *save;
    // How many.
    size_t save_count;
    // Draw entities into these.
    const HeliodonRegion *entities;
    // How many.
    size_t entity_count;
    // Clear these in the tint map, and draw translucent casters into them, static ones and entities alike.
    const HeliodonRegion *tint;
    // How many.
    size_t tint_count;
} HeliodonWork;

// One frame's plan. It and all that it points to last until its planner plans again or is destroyed.
typedef struct {
    // For each cascade, from the finest.
    const HeliodonWork *work;
    // How many.
    size_t cascade_count;
    // Width and height of the pool, an image that holds static tiles while entities are drawn over them.
    uint32_t pool_size[2];
} HeliodonPlan;

// What a mesh's indices describe. Only triangles cast shadows.
typedef uint32_t HeliodonTopology;

// Tightly packed vertices and indices, which are copied. Each attribute but `positions` may be null.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // Three floats for each vertex.
    const float *positions;
    // Three for each. Without them, shading is flat.
    const float *normals;
    // Two sets of texture coordinates, with two floats for each vertex.
    const float *uvs[2];
    // Four for each: linear colour and alpha.
    const float *colors;
    // How many vertices.
    size_t vertex_count;
    // Into the attributes.
    const uint32_t *indices;
    // How many.
    size_t index_count;
    // How the indices are grouped.
    HeliodonTopology topology;
    // It is about to be replaced, as cloth is, so don't spend time optimising it.
    bool short_lived;
} HeliodonMesh;

// A shape that a mesh can lean toward. Each list is null, or has three floats for each vertex.
typedef struct {
    // Added to the positions, times the target's weight.
    const float *positions;
    // Likewise for the normals.
    const float *normals;
} HeliodonMorphTarget;

// How a mesh follows a pose: its targets apply first, and then its joints. It is copied.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // How many joints pull on each vertex, or 0 if the mesh is only morphed.
    size_t influences;
    // That many for each vertex: which of a pose's joints, or of a skin's.
    const uint16_t *joints;
    // As many again. A vertex's weights need not sum to 1.
    const float *weights;
    // One for each of a pose's weights.
    const HeliodonMorphTarget *targets;
    // How many.
    size_t target_count;
} HeliodonRigging;

// Names a mesh in the scene that gave it out.
typedef uint64_t HeliodonMeshId;

// The device that a host lends. It must outlive the renderer, and all shadows that were drawn with that.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // The host's `vkGetInstanceProcAddr`. Heliodon loads and links no Vulkan library itself.
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    // Created for Vulkan 1.3 or later.
    VkInstance instance;
    // The physical device.
    VkPhysicalDevice physical_device;
    // The device.
    VkDevice device;
    // The core features that it was created with.
    const VkPhysicalDeviceFeatures *features;
    // The Vulkan 1.3 features that it was created with.
    const VkPhysicalDeviceVulkan13Features *features_13;
    // A pipeline cache to use, or null.
    VkPipelineCache pipeline_cache;
    // The graphics and compute queue family that frames are submitted to.
    uint32_t queue_family;
    // How many submitted frames can be unfinished at once, counting the one being recorded.
    uint32_t frames_in_flight;
    // The instance has `VK_EXT_debug_utils`, so objects get names and passes get labels.
    bool debug_utils;
} HeliodonDevice;

// A mesh with a material, placed in the world.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // Its shape.
    HeliodonMeshId mesh;
    // Its look.
    HeliodonMaterialId material;
    // From the mesh's space to the world. It may scale, shear and mirror.
    double transform[16];
    // Static or an entity.
    HeliodonMobility mobility;
    // Translucent instances are drawn in rising order, and from back to front within one order.
    int32_t draw_order;
    // It throws no shadow.
    bool no_cast;
    // No shadow falls on it.
    bool no_receive;
    // Cameras don't see it.
    bool shadow_only;
    // The mesh's +Z turns to face each camera, and the sun when it casts.
    bool sprite;
} HeliodonInstance;

// A starting point for `HeliodonSettings`.
typedef uint32_t HeliodonPreset;

// Anything that has a place in a skeleton: a bone, a wheel, or a socket for a sword.
typedef struct {
    // Which joint it moves with, or -1.
    int32_t parent;
    // Its place within that, where nothing animates it.
    HeliodonTransform rest;
} HeliodonJoint;

// What a channel animates.
typedef uint32_t HeliodonTarget;

// How a channel goes from one key to the next, as in glTF.
typedef uint32_t HeliodonInterpolation;

// One thing over time.
typedef struct {
    // What it animates,
    HeliodonTarget target;
    // of which joint, or from which value on.
    uint32_t index;
    // How.
    HeliodonInterpolation interpolation;
    // In seconds, in rising order.
    const float *times;
    // At least 1.
    size_t key_count;
    // Key after key.
    const float *values;
    // How many floats those are.
    size_t value_count;
} HeliodonChannel;

// How texels are stored. Blocks stay compressed on a device that has `textureCompressionBC` enabled.
typedef uint32_t HeliodonTexelFormat;

// A picture in any format, with as many of its own mipmaps as it has. It is copied.
typedef struct {
    // `sizeof` this struct.
    size_t struct_size;
    // Of the first level.
    uint32_t width;
    // Likewise.
    uint32_t height;
    // Of every level.
    HeliodonTexelFormat format;
    // For colours, unless they are floats.
    bool srgb;
    // Each has half the sides of the one before, rounded down. Its texels or blocks go row by row from the top.
    const void *const *levels;
    // At least 1.
    size_t level_count;
} HeliodonTexture;

// Everywhere.
#define HELIODON_LAMP_POINT 0

// Into a cone.
#define HELIODON_LAMP_SPOT 1

// In parallel rays. Its position and range don't count.
#define HELIODON_LAMP_DIRECTIONAL 2

// Nothing.
#define HELIODON_ALPHA_OPAQUE 0

// The surface and its shadow have holes where alpha is below the cutoff.
#define HELIODON_ALPHA_MASK 1

// The surface is blended, and tints the sunlight that it lets through.
#define HELIODON_ALPHA_BLEND 2

// The texture again.
#define HELIODON_WRAP_REPEAT 0

// Its mirror image.
#define HELIODON_WRAP_MIRROR 1

// Its edge texel.
#define HELIODON_WRAP_CLAMP 2

// Leaves colours as they are up to 0.7, and rolls brighter ones off toward white.
#define HELIODON_TONE_CURVE_SHOULDER 0

// Khronos PBR Neutral.
#define HELIODON_TONE_CURVE_NEUTRAL 1

// AgX.
#define HELIODON_TONE_CURVE_AGX 2

// Cuts each channel off at 1.
#define HELIODON_TONE_CURVE_CLIP 3

// Those that `entity_cascades` says.
#define HELIODON_REACH_NEAR 0

// Every one.
#define HELIODON_REACH_ALL 1

// The windy ones. In the others it is a static caster, at rest.
#define HELIODON_REACH_WIND 2

// Three indices each, counter-clockwise from the front.
#define HELIODON_TOPOLOGY_TRIANGLES 0

// Two indices each.
#define HELIODON_TOPOLOGY_LINES 1

// One index each.
#define HELIODON_TOPOLOGY_POINTS 2

// Seldom. Its shadow is cached in every cascade.
#define HELIODON_MOBILITY_STATIC 0

// It moves or deforms. It casts into the last cascade only if its shadow would be missed there.
#define HELIODON_MOBILITY_ENTITY 1

// An entity that casts into every cascade.
#define HELIODON_MOBILITY_LARGE_ENTITY 2

// The nearest texel: fully lit or fully dark.
#define HELIODON_FILTER_HARD 0

// Blends 2x2 texels.
#define HELIODON_FILTER_BILINEAR 1

// A wider kernel.
#define HELIODON_FILTER_SMOOTH 2

// Penumbrae that grow with the distance from the caster.
#define HELIODON_FILTER_SOFT 3

// Small maps, for weak devices.
#define HELIODON_PRESET_LOW 0

// Fewer cascades than the default.
#define HELIODON_PRESET_MEDIUM 1

// The default.
#define HELIODON_PRESET_HIGH 2

// Large maps and the smooth filter.
#define HELIODON_PRESET_ULTRA 3

// Three cascades, for block worlds.
#define HELIODON_PRESET_BLOCKS 4

// A joint's: three numbers for each key.
#define HELIODON_TARGET_TRANSLATION 0

// A joint's: a quaternion's x, y, z and w.
#define HELIODON_TARGET_ROTATION 1

// A joint's: three numbers.
#define HELIODON_TARGET_SCALE 2

// The skeleton's values from one on: as many as each key has.
#define HELIODON_TARGET_VALUES 3

// Evenly.
#define HELIODON_INTERPOLATION_LINEAR 0

// At the last moment.
#define HELIODON_INTERPOLATION_STEP 1

// Along a curve. Each key has the tangent that arrives, then its value, then the tangent that leaves.
#define HELIODON_INTERPOLATION_CUBIC_SPLINE 2

// Four bytes.
#define HELIODON_TEXELS_RGBA8 0

// Four half-precision floats.
#define HELIODON_TEXELS_RGBA16_FLOAT 1

// Colour, with one bit of alpha.
#define HELIODON_TEXELS_BC1 2

// Colour, with four bits of alpha.
#define HELIODON_TEXELS_BC2 3

// Colour and alpha.
#define HELIODON_TEXELS_BC3 4

// Red alone.
#define HELIODON_TEXELS_BC4 5

// Red and green. As a normal map, its third coordinate is worked out.
#define HELIODON_TEXELS_BC5 6

// Unsigned floating-point colour.
#define HELIODON_TEXELS_BC6H 7

// Colour and alpha, more finely.
#define HELIODON_TEXELS_BC7 8

// BC1, but black where that is clear.
#define HELIODON_TEXELS_BC1_OPAQUE 9

// The lit scene.
#define HELIODON_DISPLAY_LIT 0

// The sun's visibility on opaque surfaces, as linear grey.
#define HELIODON_DISPLAY_SHADOW 1

// A colour for each cascade.
#define HELIODON_DISPLAY_CASCADES 2

// The shadow maps' tiles, red where this frame changed them.
#define HELIODON_DISPLAY_TILES 3

// Shadow texels against pixels.
#define HELIODON_DISPLAY_TEXELS 4

// The shadow maps themselves.
#define HELIODON_DISPLAY_MAPS 5

// The share of the lamps' light that reaches opaque surfaces, as linear grey.
#define HELIODON_DISPLAY_LAMPS 6

// The lamps' atlas, and what this frame drew into it.
#define HELIODON_DISPLAY_ATLAS 7

// The share of an even sky's light that reaches opaque surfaces, as linear grey.
#define HELIODON_DISPLAY_SKY 8

// The sky.
#define HELIODON_BACKGROUND_SKY 0

// The view's `background_color`, which neither exposure nor the tone curve changes.
#define HELIODON_BACKGROUND_PLAIN 1

// Nothing. The picture's alpha is its coverage, and its colours are premultiplied by that.
#define HELIODON_BACKGROUND_CLEAR 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes an actor at rest, which nothing follows yet. `transform` points to 16 numbers, and `log` may be null.
HeliodonResult heliodon_actor_create(const HeliodonSkeleton *skeleton,
                                     const HeliodonScene *scene,
                                     const double *transform,
                                     const HeliodonLog *log,
                                     HeliodonActor **actor);

// Frees an actor, unless it is null. Its instances stay as they were last posed.
void heliodon_actor_destroy(HeliodonActor *actor);

// Moves an actor. `transform` points to 16 numbers.
HeliodonResult heliodon_actor_set_transform(HeliodonActor *actor, const HeliodonScene *scene, const double *transform);

// Has an instance follow an actor from the next update, until it is detached or removed from the scene.
HeliodonResult heliodon_actor_attach(HeliodonActor *actor,
                                     HeliodonInstanceId instance,
                                     const HeliodonAttachment *attachment);

// Leaves an attached instance where it is, with the mobility that it had of its own.
HeliodonResult heliodon_actor_detach(HeliodonActor *actor, HeliodonScene *scene, HeliodonInstanceId instance);

// Gives an actor's instances at least this mobility. It becomes an entity by moving in two updates running; with
// `HELIODON_MOBILITY_STATIC`, the instances that nothing animates are cached again.
HeliodonResult heliodon_actor_set_mobility(HeliodonActor *actor, HeliodonMobility mobility);

// Plays these, in place of all that was playing.
HeliodonResult heliodon_actor_set_layers(HeliodonActor *actor, const HeliodonLayer *layers, size_t count);

// Reads the first layer that plays a clip. If none does, all its fields are zero.
HeliodonResult heliodon_actor_get_layer(HeliodonActor *actor, const HeliodonClip *clip, HeliodonLayer *layer);

// Blends over to a clip in the course of `seconds`, which may be 0. One that is playing already keeps its time.
HeliodonResult heliodon_actor_fade_to(HeliodonActor *actor, const HeliodonClip *clip, double seconds, bool looped);

// Sets every layer's time.
HeliodonResult heliodon_actor_seek(HeliodonActor *actor, double seconds);

// Lets time pass for every layer and fade.
HeliodonResult heliodon_actor_advance(HeliodonActor *actor, double seconds);

// Holds a joint at a place within its parent, whatever plays; or with null, lets it go.
HeliodonResult heliodon_actor_set_joint(HeliodonActor *actor, uint32_t joint, const HeliodonTransform *local);

// The same for a value, such as a morph weight.
HeliodonResult heliodon_actor_set_value(HeliodonActor *actor, uint32_t index, const float *value);

// Turns a joint about its own axes, on top of what plays, by a quaternion's x, y, z and w; or with null, no longer.
HeliodonResult heliodon_actor_turn_joint(HeliodonActor *actor, uint32_t joint, const double *turn);

// Reads a joint, as the next update will pose it.
HeliodonResult heliodon_actor_get_joint(HeliodonActor *actor,
                                        const HeliodonScene *scene,
                                        uint32_t joint,
                                        HeliodonJointPose *pose);

// Reads a value, as the next update will pose it.
HeliodonResult heliodon_actor_get_value(HeliodonActor *actor, uint32_t index, float *value);

// Does the part of an update that needs no scene, so that an engine can pose its actors on many threads first.
HeliodonResult heliodon_actor_pose(HeliodonActor *actor);

// Poses an actor, and has its instances follow. They are entities for as long as something animates them.
HeliodonResult heliodon_actor_update(HeliodonActor *actor, HeliodonScene *scene);

// Describes a `HeliodonResult`, in a string that is never freed.
const char *heliodon_result_message(uint32_t result);

// Overwrites each struct that isn't null with the features that Heliodon needs. It needs no extension.
void heliodon_required_features(VkPhysicalDeviceFeatures *features, VkPhysicalDeviceVulkan13Features *features_13);

// Lends an image to the frame, once. The frame waits for all earlier work on it, and later work needs no barrier.
HeliodonResult heliodon_frame_import(HeliodonRenderer *renderer, const HeliodonImage *image, HeliodonImageId *imported);

// Fits `shadows` to a view, and draws the scene's casters where they are out of date. While the sun is down and
// no lamp casts, the map is 0.
HeliodonResult heliodon_frame_cast(HeliodonRenderer *renderer,
                                   HeliodonShadows *shadows,
                                   const HeliodonView *view,
                                   HeliodonShadowMapId *map);

// The same, with the shadows that only Heliodon's own picture reads: the sky's, and at night the moon's.
HeliodonResult heliodon_frame_cast_all(HeliodonRenderer *renderer,
                                       HeliodonShadows *shadows,
                                       const HeliodonView *view,
                                       HeliodonShadowMapId *map);

// Like `heliodon_frame_cast`, but `draw` records the casters, during `heliodon_frame_record`.
HeliodonResult heliodon_frame_cast_with(HeliodonRenderer *renderer,
                                        HeliodonShadows *shadows,
                                        const HeliodonPlanInput *input,
                                        HeliodonDrawCasters draw,
                                        void *user,
                                        HeliodonShadowMapId *map);

// Leaves a map ready for the host's fragment and compute shaders, whose positions are relative to `origin`, and
// fills `bindings`, whose `struct_size` is set. With no map, they find full sun everywhere.
HeliodonResult heliodon_frame_publish(HeliodonRenderer *renderer,
                                      HeliodonShadowMapId map,
                                      HeliodonVec3 origin,
                                      HeliodonBindings *bindings);

// Fills `target` with the sun's visibility at each pixel of a depth buffer that `camera` drew. `normals`, unless
// it is 0, holds the triangles' own, signed and in world space. With no map, every pixel is lit.
HeliodonResult heliodon_frame_mask(HeliodonRenderer *renderer,
                                   HeliodonShadowMapId map,
                                   const HeliodonCamera *camera,
                                   HeliodonImageId depth,
                                   HeliodonImageId normals,
                                   HeliodonImageId target);

// Draws the scene to `target`, with a map or with none. Unless `depth` is 0, it gets the view's depth as the
// view's own projection has it.
HeliodonResult heliodon_frame_draw(HeliodonRenderer *renderer,
                                   HeliodonShadowMapId map,
                                   const HeliodonView *view,
                                   HeliodonImageId target,
                                   HeliodonImageId depth);

// The same, as the next of a `history`'s frames, unless that is null. Under anti-aliasing the depth is jittered.
HeliodonResult heliodon_frame_draw_with(HeliodonRenderer *renderer,
                                        HeliodonHistory *history,
                                        HeliodonShadowMapId map,
                                        const HeliodonView *view,
                                        HeliodonImageId target,
                                        HeliodonImageId depth);

// What the light of the view last drawn was multiplied by, before any adaptation: 1 leaves a white surface in the noon
// sun at 1.25. To match linear HDR, multiply light of your own by it too.
HeliodonResult heliodon_frame_exposure(HeliodonRenderer *renderer, float *exposure);

// Adds a pass after those so far. The frame puts barriers and a label round it.
HeliodonResult heliodon_frame_add_pass(HeliodonRenderer *renderer, const HeliodonPass *pass);

// A perspective camera with reversed depth, for programs that have no matrices of their own. `fov_y` is the whole
// vertical angle in radians. Bad values are reported where the camera is used.
HeliodonCamera heliodon_camera_look_at(HeliodonVec3 eye,
                                       HeliodonVec3 target,
                                       HeliodonVec3 up,
                                       double fov_y,
                                       double aspect,
                                       double near_depth,
                                       double far_depth);

// Adds a lamp.
HeliodonResult heliodon_scene_add_lamp(HeliodonScene *scene, const HeliodonLamp *lamp, HeliodonLampId *added);

// Changes anything about a lamp. Its shadows are redrawn only if the space that it lights has changed.
HeliodonResult heliodon_scene_set_lamp(HeliodonScene *scene, HeliodonLampId lamp, const HeliodonLamp *value);

// Removes a lamp.
HeliodonResult heliodon_scene_remove_lamp(HeliodonScene *scene, HeliodonLampId lamp);

// What shaders call one of a scene's lamps.
uint32_t heliodon_lamp_index(HeliodonLampId lamp);

// Fills `state`, whose `struct_size` is set, with what a host's pipelines for lamps must have.
HeliodonResult heliodon_lamp_caster_pipeline(HeliodonCasterPipeline *state);

// Like `heliodon_frame_cast_with`, for lamps and a sun that share their memory. `sun` and `draw_sun` may be null.
HeliodonResult heliodon_frame_cast_lights_with(HeliodonRenderer *renderer,
                                               HeliodonShadows *shadows,
                                               const HeliodonPlanInput *sun,
                                               HeliodonDrawCasters draw_sun,
                                               const HeliodonLampInput *lamps,
                                               HeliodonDrawLampCasters draw_lamps,
                                               void *user,
                                               HeliodonShadowMapId *map);

// Like `heliodon_frame_publish`, for the lamps. Where they have no maps, shaders find their full light.
HeliodonResult heliodon_frame_publish_lamps(HeliodonRenderer *renderer,
                                            HeliodonShadowMapId map,
                                            HeliodonVec3 origin,
                                            HeliodonLampBindings *bindings);

// Whether anything in a box can cast into a lamp's region. It passes any box that holds one that passes.
bool heliodon_lamp_region_touches(const HeliodonLampRegion *region, const HeliodonBox *bounds);

// Makes a planner with nothing cached. `settings` and `log` may be null.
HeliodonResult heliodon_lamp_planner_create(const HeliodonSettings *settings,
                                            const HeliodonLog *log,
                                            HeliodonLampPlanner **planner);

// Frees a planner, unless it is null.
void heliodon_lamp_planner_destroy(HeliodonLampPlanner *planner);

// Changes the settings. The cache survives unless the atlas's size changes.
HeliodonResult heliodon_lamp_planner_set_settings(HeliodonLampPlanner *planner, const HeliodonSettings *settings);

// Says that static casters changed in a box, or with null everywhere. For a move, give the old and new bounds.
HeliodonResult heliodon_lamp_planner_invalidate(HeliodonLampPlanner *planner, const HeliodonBox *bounds);

// Makes a point the world's origin. A lamp keeps its maps if its next position is its last, less that point.
HeliodonResult heliodon_lamp_planner_shift_origin(HeliodonLampPlanner *planner, HeliodonVec3 new_origin);

// Plans the next frame.
HeliodonResult heliodon_lamp_planner_plan(HeliodonLampPlanner *planner,
                                          const HeliodonLampInput *input,
                                          const HeliodonLampPlan **plan);

// Writes the latest plan's storage buffer, for shaders whose positions are relative to `origin`: the eye, if you can.
HeliodonResult heliodon_lamp_planner_rows(HeliodonLampPlanner *planner,
                                          HeliodonVec3 origin,
                                          void *buffer,
                                          size_t buffer_size);

// Fills `material`, whose `struct_size` is set, with matt white.
HeliodonResult heliodon_material_defaults(HeliodonMaterial *material);

// Adds a material for instances to use.
HeliodonResult heliodon_scene_add_material(HeliodonScene *scene,
                                           const HeliodonMaterial *material,
                                           HeliodonMaterialId *added);

// Changes a material. Shadows are redrawn only if it now casts differently.
HeliodonResult heliodon_scene_set_material(HeliodonScene *scene,
                                           HeliodonMaterialId id,
                                           const HeliodonMaterial *material);

// Removes a material that no instance uses.
HeliodonResult heliodon_scene_remove_material(HeliodonScene *scene, HeliodonMaterialId id);

// Finds the nearest surface that a camera shows at a pixel, counted from the top left of a picture of this size.
HeliodonResult heliodon_scene_pick(HeliodonScene *scene,
                                   const HeliodonCamera *camera,
                                   uint32_t x,
                                   uint32_t y,
                                   uint32_t width,
                                   uint32_t height,
                                   HeliodonHit *hit);

// Finds the nearest surface along a ray, as a camera would see it, of the instances that `filter` passes. That may
// be null. It runs on the CPU, and needs no frame.
HeliodonResult heliodon_scene_cast_ray(HeliodonScene *scene,
                                       HeliodonVec3 origin,
                                       HeliodonVec3 direction,
                                       bool (*filter)(void *user, HeliodonInstanceId instance),
                                       void *user,
                                       HeliodonHit *hit);

// Fills `effects`, whose `struct_size` is set, with all of them on.
HeliodonResult heliodon_effects_default(HeliodonEffects *effects);

// Makes one from an equirectangular picture's linear red, green and blue, row by row from the top. Its top is up, its
// middle column is +X, and +Z is to the right of that. `log` may be null.
HeliodonResult heliodon_environment_create(uint32_t width,
                                           uint32_t height,
                                           const float *texels,
                                           const HeliodonLog *log,
                                           HeliodonEnvironment **environment);

// Frees an environment map, unless it is null. Frames keep what they use of it.
void heliodon_environment_destroy(HeliodonEnvironment *environment);

// Finds the sun that a map shows when it is turned by `sky_turn`, for a view with `studio_light` and this `up`. It is
// out of the map's light, since only the view's own can cast. `color` gets three numbers, which are 0 if there is none.
HeliodonResult heliodon_environment_sun(const HeliodonEnvironment *environment,
                                        double sky_turn,
                                        HeliodonVec3 up,
                                        HeliodonVec3 *to_sun,
                                        float (*color)[3]);

// Finds the way to the sun from a place, in degrees north and east, so many seconds after the Unix epoch. +Y is up,
// and -Z is north.
HeliodonResult heliodon_sun_at(double latitude, double longitude, int64_t unix_seconds, HeliodonVec3 *to_sun);

// Makes a history that remembers nothing. `log` may be null.
HeliodonResult heliodon_history_create(const HeliodonLog *log, HeliodonHistory **history);

// Frees a history, unless it is null. Frames in flight keep the images that they use.
void heliodon_history_destroy(HeliodonHistory *history);

// Makes the next frame a cut. A leap or a swing of the camera is one anyway.
HeliodonResult heliodon_history_reset(HeliodonHistory *history);

// Sets the seconds from one frame to the next, which pace the exposure. It is a sixtieth at first.
HeliodonResult heliodon_history_set_frame_time(HeliodonHistory *history, float seconds);

// Whether it has seen enough frames since the last cut for edges to be smooth. For a still, draw until it has.
HeliodonResult heliodon_history_is_converged(HeliodonHistory *history, bool *converged);

// Whether anything in a box can cast into a region. It passes any box that holds one that passes.
bool heliodon_region_touches(const HeliodonRegion *region, const HeliodonBox *bounds);

// Makes a planner with nothing cached. `settings` and `log` may be null.
HeliodonResult heliodon_planner_create(const HeliodonSettings *settings,
                                       const HeliodonLog *log,
                                       HeliodonPlanner **planner);

// Copies a planner. To drop a frame, go back to a copy taken before it was planned.
HeliodonResult heliodon_planner_clone(HeliodonPlanner *planner, HeliodonPlanner **copy);

// Frees a planner, unless it is null.
void heliodon_planner_destroy(HeliodonPlanner *planner);

// Changes the settings. The cache survives unless the cascades' count, resolution or filter changes.
HeliodonResult heliodon_planner_set_settings(HeliodonPlanner *planner, const HeliodonSettings *settings);

// Says that static casters changed in a box, or with null everywhere. For a move, give the old and new bounds.
HeliodonResult heliodon_planner_invalidate(HeliodonPlanner *planner, const HeliodonBox *bounds);

// Makes a point the world's origin, and keeps the cache.
HeliodonResult heliodon_planner_shift_origin(HeliodonPlanner *planner, HeliodonVec3 new_origin);

// Plans the next frame.
HeliodonResult heliodon_planner_plan(HeliodonPlanner *planner,
                                     const HeliodonPlanInput *input,
                                     const HeliodonPlan **plan);

// The size in bytes of the uniform buffer that the GLSL include declares.
size_t heliodon_uniforms_size(void);

// Writes the latest plan's uniforms, for shaders whose positions are relative to `origin`: the eye, if you can.
HeliodonResult heliodon_planner_uniforms(HeliodonPlanner *planner,
                                         HeliodonVec3 origin,
                                         void *buffer,
                                         size_t buffer_size);

// Adds a mesh that is skinned and morphed differently for each instance that has a pose. `short_lived` is ignored.
HeliodonResult heliodon_scene_add_deformable_mesh(HeliodonScene *scene,
                                                  const HeliodonMesh *mesh,
                                                  const HeliodonRigging *rigging,
                                                  HeliodonMeshId *added);

// Moves an instance of a deformable mesh, and poses it. `transform` points to 16 numbers, and `joints` to 16 for each
// joint: from the mesh at rest to the instance's space. With no joints it is only morphed. Missing weights are 0.
HeliodonResult heliodon_scene_set_pose(HeliodonScene *scene,
                                       HeliodonInstanceId id,
                                       const double *transform,
                                       const float *joints,
                                       size_t joint_count,
                                       const float *weights,
                                       size_t weight_count);

// Puts an instance back at rest.
HeliodonResult heliodon_scene_clear_pose(HeliodonScene *scene, HeliodonInstanceId id);

// Makes a renderer on a host's device, or tells `log`, which may be null, the features that the device lacks.
HeliodonResult heliodon_renderer_create(const HeliodonDevice *device,
                                        const HeliodonLog *log,
                                        HeliodonRenderer **renderer);

// Frees a renderer, unless it is null. The GPU must have finished its frames.
void heliodon_renderer_destroy(HeliodonRenderer *renderer);

// Opens a frame, with the uploads that `scene` needs; a host that draws its own casters passes null. The GPU must
// have finished the frame that was submitted `frames_in_flight` frames ago. An earlier frame that was not marked
// submitted is dropped, as by `heliodon_frame_drop`.
HeliodonResult heliodon_frame_begin(HeliodonRenderer *renderer, const HeliodonScene *scene);

// Records and closes the open frame; callbacks run now. `commands` is a primary command buffer that is recording,
// outside rendering, and its bound state is undefined afterward. After a failure, reset it instead of submitting.
HeliodonResult heliodon_frame_record(HeliodonRenderer *renderer, VkCommandBuffer commands);

// Says that the commands last recorded were submitted, to the same queue as all the others.
HeliodonResult heliodon_frame_submitted(HeliodonRenderer *renderer);

// Between frames, sets how many bytes of vertices and texels a frame uploads before they are needed: 16 MiB at first.
// What a view or a shadow may draw is uploaded whatever the budget.
HeliodonResult heliodon_renderer_set_upload_budget(HeliodonRenderer *renderer, uint64_t bytes);

// Between frames, gives the bytes of the last frame's scene that have yet to be uploaded.
HeliodonResult heliodon_renderer_waiting_upload_bytes(HeliodonRenderer *renderer, uint64_t *bytes);

// Abandons a frame, open or recorded, whose commands will never be submitted. All that it would have uploaded or
// cached is done again by the next.
HeliodonResult heliodon_frame_drop(HeliodonRenderer *renderer);

// Makes an empty scene. `log` may be null.
HeliodonResult heliodon_scene_create(const HeliodonLog *log, HeliodonScene **scene);

// Frees a scene, unless it is null.
void heliodon_scene_destroy(HeliodonScene *scene);

// Makes a point the origin: from now on, positions are relative to it. No pixel or cached shadow changes.
HeliodonResult heliodon_scene_shift_origin(HeliodonScene *scene, HeliodonVec3 new_origin);

// Sets the clock that swaying materials follow.
HeliodonResult heliodon_scene_set_wind_time(HeliodonScene *scene, double seconds);

// Adds a mesh for instances to use.
HeliodonResult heliodon_scene_add_mesh(HeliodonScene *scene, const HeliodonMesh *mesh, HeliodonMeshId *added);

// Gives all of a mesh's instances a new shape. The next frame shows it in every cascade.
HeliodonResult heliodon_scene_replace_mesh(HeliodonScene *scene, HeliodonMeshId id, const HeliodonMesh *mesh);

// Removes a mesh that no instance uses.
HeliodonResult heliodon_scene_remove_mesh(HeliodonScene *scene, HeliodonMeshId id);

// Places an instance.
HeliodonResult heliodon_scene_add_instance(HeliodonScene *scene,
                                           const HeliodonInstance *instance,
                                           HeliodonInstanceId *added);

// Changes anything about an instance. Setting what it already is costs nothing.
HeliodonResult heliodon_scene_set_instance(HeliodonScene *scene,
                                           HeliodonInstanceId id,
                                           const HeliodonInstance *instance);

// Moves an instance. `transform` points to 16 numbers.
HeliodonResult heliodon_scene_set_transform(HeliodonScene *scene, HeliodonInstanceId id, const double *transform);

// Removes an instance, and leaves its mesh and material.
HeliodonResult heliodon_scene_remove_instance(HeliodonScene *scene, HeliodonInstanceId id);

// Fills `settings`, whose `struct_size` is set, with a preset.
HeliodonResult heliodon_settings_preset(HeliodonPreset preset, HeliodonSettings *settings);

// Changes `settings` to those to give both planners of a scene that has a sun and lamps, so that they share memory.
HeliodonResult heliodon_settings_share_with_lamps(HeliodonSettings *settings);

// Makes shadows with nothing cached. `settings` and `log` may be null.
HeliodonResult heliodon_shadows_create(const HeliodonSettings *settings,
                                       const HeliodonLog *log,
                                       HeliodonShadows **shadows);

// Frees shadows, unless they are null. Frames in flight keep the images that they use.
void heliodon_shadows_destroy(HeliodonShadows *shadows);

// Changes the settings, from the next frame.
HeliodonResult heliodon_shadows_set_settings(HeliodonShadows *shadows, const HeliodonSettings *settings);

// Says that static casters which the host draws changed in a box, or with null everywhere.
HeliodonResult heliodon_shadows_invalidate(HeliodonShadows *shadows, const HeliodonBox *bounds);

// Makes a point the origin of a world that the host draws, and keeps the cache.
HeliodonResult heliodon_shadows_shift_origin(HeliodonShadows *shadows, HeliodonVec3 new_origin);

// Gives the device memory of all its maps and pools.
HeliodonResult heliodon_shadows_bytes(HeliodonShadows *shadows, uint64_t *bytes);

// Fills `state`, whose `struct_size` is set, for the sun. Of the settings, only the filter changes it.
HeliodonResult heliodon_shadows_caster_pipeline(HeliodonShadows *shadows, HeliodonCasterPipeline *state);

// The text of `heliodon_shadows.glsl`, in a string that is never freed.
const char *heliodon_glsl_include(void);

// Makes a skeleton from joints in any order, and the values at rest. `log` may be null.
HeliodonResult heliodon_skeleton_create(const HeliodonJoint *joints,
                                        size_t joint_count,
                                        const float *values,
                                        size_t value_count,
                                        const HeliodonLog *log,
                                        HeliodonSkeleton **skeleton);

// Frees a skeleton, unless it is null. Its actors keep what they need.
void heliodon_skeleton_destroy(HeliodonSkeleton *skeleton);

// Makes a skin from some of a skeleton's joints. `inverse_binds` has 16 numbers for each, from the mesh to the joint,
// or is null if they are all the identity. `log` may be null.
HeliodonResult heliodon_skin_create(const uint32_t *joints,
                                    const double *inverse_binds,
                                    size_t count,
                                    const HeliodonLog *log,
                                    HeliodonSkin **skin);

// Frees a skin, unless it is null. Actors keep what they need.
void heliodon_skin_destroy(HeliodonSkin *skin);

// Makes a clip, and copies the keys. `log` may be null.
HeliodonResult heliodon_clip_create(const HeliodonChannel *channels,
                                    size_t count,
                                    const HeliodonLog *log,
                                    HeliodonClip **clip);

// The time of a clip's last key in seconds, or 0 for null.
double heliodon_clip_duration(const HeliodonClip *clip);

// Frees a clip, unless it is null. Actors keep what they need.
void heliodon_clip_destroy(HeliodonClip *clip);

// Copies RGBA8 texels, row by row from the top, and builds the mipmaps. Colours are `srgb`; other data is not.
HeliodonResult heliodon_scene_add_texture(HeliodonScene *scene,
                                          uint32_t width,
                                          uint32_t height,
                                          const uint8_t *texels,
                                          bool srgb,
                                          HeliodonTextureId *added);

// The same for linear texels of four floats each, which are kept in half precision.
HeliodonResult heliodon_scene_add_float_texture(HeliodonScene *scene,
                                                uint32_t width,
                                                uint32_t height,
                                                const float *texels,
                                                HeliodonTextureId *added);

// Adds a texture that brings its own format and mipmaps.
HeliodonResult heliodon_scene_add_texture_levels(HeliodonScene *scene,
                                                 const HeliodonTexture *texture,
                                                 HeliodonTextureId *added);

// Removes a texture that no material uses.
HeliodonResult heliodon_scene_remove_texture(HeliodonScene *scene, HeliodonTextureId id);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HELIODON_H */

// Rigging, clips, actors, picking and textures, from C and with no device. Rays find where things have gone.

#include <assert.h>
#include <heliodon.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define OK(call) assert((call) == HELIODON_RESULT_OK)
#define REFUSED(call, why) assert((call) == HELIODON_RESULT_INVALID && strstr(message, why))
#define NEAR(a, b) assert(fabs((a) - (b)) < 1e-5)
#define IDENTITY {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}

static char message[256];
static HeliodonScene *scene;

static void keep(void *user, HeliodonResult result, const char *text) {
    (void)result;
    snprintf(user, sizeof message, "%s", text);
}

static bool is_only(void *user, HeliodonInstanceId instance) { return instance == *(HeliodonInstanceId *)user; }

static double height(HeliodonInstanceId instance) {
    HeliodonHit hit;
    OK(heliodon_scene_cast_ray(scene, (HeliodonVec3){0, 99, 0}, (HeliodonVec3){0, -1, 0}, is_only, &instance, &hit));
    assert(hit.instance == instance);
    return hit.point.y;
}

// A level triangle that follows one joint, and that a morph target lifts by 10.
static HeliodonInstanceId add_tile(void) {
    const float positions[] = {-1, 0, -1, 0, 0, 1, 1, 0, -1}, lift[] = {0, 10, 0, 0, 10, 0, 0, 10, 0};
    const float weights[] = {1, 1, 1};
    const uint16_t joints[] = {0, 0, 0};
    const uint32_t indices[] = {0, 1, 2};
    HeliodonMesh mesh = {sizeof mesh, positions, .vertex_count = 3, .indices = indices, .index_count = 3};
    HeliodonRigging rigging = {sizeof rigging, 1, joints, weights, &(HeliodonMorphTarget){lift, NULL}, 1};
    HeliodonMaterial material = {.struct_size = sizeof material};
    HeliodonInstance instance = {sizeof instance, .transform = IDENTITY};
    HeliodonInstanceId id;
    OK(heliodon_material_defaults(&material));
    OK(heliodon_scene_add_material(scene, &material, &instance.material));
    OK(heliodon_scene_add_deformable_mesh(scene, &mesh, &rigging, &instance.mesh));
    OK(heliodon_scene_add_instance(scene, &instance, &id));
    rigging.weights = NULL;
    REFUSED(heliodon_scene_add_deformable_mesh(scene, &mesh, &rigging, &instance.mesh), "weights");
    return id;
}

// Joint 1 rises from 0 to `top` in a second.
static HeliodonClip *rise(float top) {
    const float times[] = {0, 1}, values[] = {0, 0, 0, 0, top, 0};
    HeliodonChannel channel = {HELIODON_TARGET_TRANSLATION, 1, HELIODON_INTERPOLATION_LINEAR, times, 2, values, 6};
    HeliodonClip *clip;
    OK(heliodon_clip_create(&channel, 1, NULL, &clip));
    NEAR(heliodon_clip_duration(clip), 1);
    return clip;
}

static void animate(const HeliodonLog *log, HeliodonInstanceId body, HeliodonInstanceId hat) {
    HeliodonTransform rest = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}, held = {{0, 7, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    HeliodonJoint joints[] = {{-1, rest}, {0, rest}};
    double place[16] = IDENTITY, above[16] = IDENTITY;
    above[13] = 1;
    HeliodonSkeleton *skeleton;
    HeliodonSkin *skin;
    HeliodonActor *actor;
    HeliodonClip *slow = rise(2), *fast = rise(6);
    OK(heliodon_skeleton_create(joints, 2, &(float){0}, 1, log, &skeleton));
    OK(heliodon_skin_create(&(uint32_t){1}, NULL, 1, log, &skin));
    OK(heliodon_actor_create(skeleton, scene, place, log, &actor));
    HeliodonAttachment skinned = {sizeof skinned, .skin = skin, .weight_count = 1};
    HeliodonAttachment carried = {sizeof carried, .joint = 1, .offset = above};
    OK(heliodon_actor_attach(actor, body, &skinned));
    OK(heliodon_actor_attach(actor, hat, &carried));
    heliodon_skeleton_destroy(skeleton);
    heliodon_skin_destroy(skin);

    HeliodonLayer layers[] = {{slow, 0, 1, 1, true}, {fast, 0, 1, 1, true}};
    OK(heliodon_actor_set_layers(actor, layers, 2));
    OK(heliodon_actor_advance(actor, 1.5));
    OK(heliodon_actor_update(actor, scene));
    NEAR(height(body), 2);
    NEAR(height(hat), 3);

    HeliodonJointPose pose;
    OK(heliodon_actor_fade_to(actor, fast, 0, false));
    OK(heliodon_actor_seek(actor, 9));
    OK(heliodon_actor_set_transform(actor, scene, above));
    OK(heliodon_actor_get_joint(actor, scene, 1, &pose));
    OK(heliodon_actor_get_layer(actor, slow, &layers[1]));
    assert(!layers[1].clip);
    OK(heliodon_actor_get_layer(actor, fast, &layers[1]));
    assert(layers[1].time == 9 && !layers[1].looped);
    NEAR(pose.local.translation.y, 6);
    NEAR(pose.world_from_joint[13], 7);

    float weight;
    OK(heliodon_actor_detach(actor, scene, hat));
    OK(heliodon_actor_set_mobility(actor, HELIODON_MOBILITY_LARGE_ENTITY));
    OK(heliodon_actor_set_joint(actor, 1, &held));
    OK(heliodon_actor_set_value(actor, 0, &(float){0.5}));
    OK(heliodon_actor_get_value(actor, 0, &weight));
    OK(heliodon_actor_update(actor, scene));
    NEAR(height(body), 1 + 7 + 10 * weight);
    NEAR(height(hat), 3);

    OK(heliodon_actor_turn_joint(actor, 1, (double[]){0, 1, 0, 0}));
    OK(heliodon_actor_get_joint(actor, scene, 1, &pose));
    NEAR(pose.world_from_joint[0], -1);

    layers[0].weight = -1;
    REFUSED(heliodon_actor_set_layers(actor, layers, 2), "weight is -1");
    REFUSED(heliodon_actor_get_joint(actor, scene, 2, &pose), "names joint 2");
    heliodon_clip_destroy(slow);
    heliodon_clip_destroy(fast);
    heliodon_actor_destroy(actor);
}

static void add_textures(void) {
    const uint8_t block[8] = {0};
    const void *levels[] = {block, block, block};
    HeliodonTexture texture = {sizeof texture, 4, 4, HELIODON_TEXELS_BC1, true, levels, 3};
    HeliodonTextureId id;
    OK(heliodon_scene_add_texture_levels(scene, &texture, &id));
    texture.level_count = 4;
    REFUSED(heliodon_scene_add_texture_levels(scene, &texture, &id), "4 levels");
    OK(heliodon_scene_add_float_texture(scene, 1, 1, (float[]){9, 0, 0, 1}, &id));
    REFUSED(heliodon_scene_add_float_texture(scene, 1, 1, (float[]){NAN, 0, 0, 1}, &id), "NaN");
}

int main(void) {
    HeliodonLog log = {keep, message};
    OK(heliodon_scene_create(&log, &scene));
    HeliodonInstanceId body = add_tile(), hat = add_tile();

    const double place[16] = IDENTITY;
    float joint[16] = IDENTITY;
    joint[13] = 4;
    OK(heliodon_scene_set_pose(scene, hat, place, joint, 1, &(float){0.25}, 1));
    NEAR(height(hat), 6.5);

    HeliodonVec3 eye = {0, 20, 0}, origin = {0, 0, 0}, north = {0, 0, -1};
    HeliodonCamera camera = heliodon_camera_look_at(eye, origin, north, 1, 1, 0.1, 100);
    HeliodonHit middle, corner;
    OK(heliodon_scene_pick(scene, &camera, 50, 50, 101, 101, &middle));
    OK(heliodon_scene_pick(scene, &camera, 0, 0, 101, 101, &corner));
    assert(middle.instance == hat && corner.instance == 0);
    OK(heliodon_scene_clear_pose(scene, hat));
    NEAR(height(hat), 0);

    animate(&log, body, hat);
    add_textures();
    heliodon_scene_destroy(scene);
    return 0;
}

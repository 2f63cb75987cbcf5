// The plan level and the argument checks, from C and with no device.

#include <assert.h>
#include <heliodon.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define OK(call) assert((call) == HELIODON_RESULT_OK)
#define REFUSED(call, why) assert((call) == HELIODON_RESULT_INVALID && strstr(message, why))

static char message[256];

static void keep(void *user, HeliodonResult result, const char *text) {
    assert(result != HELIODON_RESULT_OK);
    snprintf(user, sizeof message, "%s", text);
}

typedef struct {
    size_t cleared, saved, restored, entities, tinted, touching;
} Totals;

static Totals plan(HeliodonPlanner *planner, const HeliodonPlanInput *input, const HeliodonBox *caster) {
    const HeliodonPlan *plan;
    Totals sum = {0};
    OK(heliodon_planner_plan(planner, input, &plan));
    assert(plan->cascade_count == 4 && plan->pool_size[0] == 1024);
    for (const HeliodonWork *work = plan->work; work < plan->work + plan->cascade_count; work++) {
        assert(work == plan->work || work->cascade.near_depth == work[-1].cascade.far_depth);
        for (size_t i = 0; i < work->clear_count; i++) sum.cleared += work->clear[i].width * work->clear[i].height;
        for (size_t i = 0; i < work->static_count; i++) sum.touching += heliodon_region_touches(&work->statics[i], caster);
        for (size_t i = 0; i < work->entity_count; i++) {
            assert(work->entities[i].entity_count == 1 && work->entities[i].entities[0] == 0);
        }
        sum.tinted += work->tint_count;
        sum.saved += work->save_count;
        sum.restored += work->restore_count;
        sum.entities += work->entity_count;
    }
    return sum;
}

int main(void) {
    HeliodonLog log = {keep, message};
    HeliodonSettings settings = {.struct_size = sizeof settings};
    HeliodonPlanner *planner, *copy;
    OK(heliodon_settings_preset(HELIODON_PRESET_LOW, &settings));
    OK(heliodon_planner_create(&settings, &log, &planner));

    char uniforms[4096];
    HeliodonVec3 eye = {0, 3, 10}, middle = {0, 0, 0}, up = {0, 1, 0};
    REFUSED(heliodon_planner_uniforms(planner, eye, uniforms, sizeof uniforms), "nothing has been planned");

    HeliodonBox block = {{0, 0, 0}, {1, 1, 1}}, elsewhere = {{1e5, 0, 0}, {1e5, 1, 1}};
    HeliodonEntity walker = {{{0, 0, 4}, {0.5, 1, 4.5}}, 1, HELIODON_REACH_NEAR};
    HeliodonPlanInput input = {sizeof input, heliodon_camera_look_at(eye, middle, up, 1, 1.5, 0.1, 500),
        .to_sun = {1, 2, 1}, .receivers = {{-50, 0, -50}, {50, 2, 50}}, .entities = &walker, .entity_count = 1};
    Totals first = plan(planner, &input, &block);
    assert(first.cleared > 1024 * 1024 && first.touching > 0 && first.entities > 0 && first.saved > 0);
    Totals still = plan(planner, &input, &block);
    assert(still.cleared == 0 && still.entities == 0);
    walker.revision++;
    Totals walked = plan(planner, &input, &block);
    assert(walked.cleared == 0 && walked.restored > 0 && walked.entities > 0);

    OK(heliodon_planner_invalidate(planner, &block));
    OK(heliodon_planner_clone(planner, &copy));
    Totals edited = plan(planner, &input, &block), again = plan(copy, &input, &elsewhere);
    assert(edited.cleared > 0 && edited.cleared < first.cleared / 4 && edited.touching > 0);
    assert(again.cleared == edited.cleared && again.touching == 0);
    OK(heliodon_planner_invalidate(planner, NULL));
    assert(plan(planner, &input, &block).cleared == first.cleared);

    HeliodonEntity pane = {block, 7, HELIODON_REACH_ALL};
    input.translucent = &pane, input.translucent_count = 1, input.has_tint_map = true;
    assert(first.tinted == 0 && plan(planner, &input, &block).tinted > 0);

    uint32_t cascade_count;
    REFUSED(heliodon_planner_uniforms(planner, eye, uniforms, heliodon_uniforms_size() - 1), "bytes");
    OK(heliodon_planner_uniforms(planner, eye, uniforms, sizeof uniforms));
    memcpy(&cascade_count, uniforms + 16, sizeof cascade_count);
    assert(cascade_count == 4 && strstr(heliodon_glsl_include(), "heliodonSunlight"));

    const HeliodonPlan *none;
    assert(heliodon_planner_plan(NULL, &input, &none) == HELIODON_RESULT_INVALID);
    REFUSED(heliodon_planner_plan(planner, NULL, &none), "null");
    REFUSED(heliodon_planner_plan(planner, &input, NULL), "null");
    input.to_sun.x = NAN;
    REFUSED(heliodon_planner_plan(planner, &input, &none), "sun direction");
    walker.reach = 9;
    REFUSED(heliodon_planner_plan(planner, &input, &none), "entity reach");
    input.entities = NULL;
    REFUSED(heliodon_planner_plan(planner, &input, &none), "the count is 1");
    input.struct_size = 0;
    REFUSED(heliodon_planner_plan(planner, &input, &none), "struct_size is 0");
    assert(strcmp(heliodon_result_message(HELIODON_RESULT_PANIC), "internal error") == 0);
    assert(strcmp(heliodon_result_message(99), "unknown result") == 0);

    heliodon_planner_destroy(copy);
    heliodon_planner_destroy(planner);
    settings.cascades = 99;
    REFUSED(heliodon_planner_create(&settings, &log, &planner), "cascade count");
    assert(planner == NULL);
    heliodon_planner_destroy(planner);
    return 0;
}

// Lamps in a scene and at the plan level, from C and with no device.

#include <assert.h>
#include <heliodon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) assert((call) == HELIODON_RESULT_OK)
#define REFUSED(call, why) assert((call) == HELIODON_RESULT_INVALID && strstr(message, why))

static char message[256];

static void keep(void *user, HeliodonResult result, const char *text) {
    (void)result;
    snprintf(user, sizeof message, "%s", text);
}

int main(void) {
    HeliodonLog log = {keep, message};
    HeliodonLamp lamps[2] = {
        {.struct_size = sizeof(HeliodonLamp)},
        {.struct_size = sizeof(HeliodonLamp), .position = {0, 3, -9}, .color = {1, 1, 1}, .intensity = 50, .range = 4},
    };

    HeliodonScene *scene;
    HeliodonLampId first, second;
    OK(heliodon_scene_create(&log, &scene));
    OK(heliodon_scene_add_lamp(scene, &lamps[0], &first));
    OK(heliodon_scene_add_lamp(scene, &lamps[1], &second));
    assert(heliodon_lamp_index(first) == 0 && heliodon_lamp_index(second) == 1);
    HeliodonLamp spot = lamps[1];
    spot.kind = HELIODON_LAMP_SPOT;
    REFUSED(heliodon_scene_set_lamp(scene, first, &spot), "direction");
    spot.direction.y = -1;
    spot.outer_angle = 0.7;
    OK(heliodon_scene_set_lamp(scene, first, &spot));
    OK(heliodon_scene_remove_lamp(scene, first));
    assert(heliodon_scene_remove_lamp(scene, first) == HELIODON_RESULT_STALE_HANDLE);
    heliodon_scene_destroy(scene);

    HeliodonSettings settings = {.struct_size = sizeof settings};
    OK(heliodon_settings_preset(HELIODON_PRESET_HIGH, &settings));
    OK(heliodon_settings_share_with_lamps(&settings));
    assert(settings.resolution == 1536 && settings.lamp_memory == 27);

    HeliodonLampPlanner *planner;
    const HeliodonLampPlan *plan;
    OK(heliodon_lamp_planner_create(&settings, &log, &planner));
    HeliodonEntity walker = {.bounds = {{1, 0, -9}, {2, 2, -8}}, .revision = 1};
    HeliodonLampInput input = {
        .struct_size = sizeof input,
        .camera = {.view_from_world = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2, 0, 1},
                   .clip_from_view = {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, -1, 0, 0, 0.1, 0},
                   .reversed_depth = true},
        .receivers = {{-20, 0, -20}, {20, 5, 20}},
        .lamps = lamps, .lamp_count = 2, .entities = &walker, .entity_count = 1,
    };
    OK(heliodon_lamp_planner_plan(planner, &input, &plan));
    HeliodonBox under = {{-0.1, 0, -9.1}, {0.1, 1, -8.9}};
    size_t touching = 0;
    for (size_t i = 0; i < plan->static_count; i++) touching += heliodon_lamp_region_touches(&plan->statics[i], &under);
    assert(plan->static_count == 6 && touching == 1 && plan->statics[0].lamp == 1);
    assert(plan->save_count > 0 && plan->entity_count > 0 && plan->entities[0].entities[0] == 0);

    char *rows = malloc(plan->row_bytes);
    float position[3];
    REFUSED(heliodon_lamp_planner_rows(planner, (HeliodonVec3){0, 2, 0}, rows, 1), "bytes");
    OK(heliodon_lamp_planner_rows(planner, (HeliodonVec3){0, 2, 0}, rows, plan->row_bytes));
    memcpy(position, rows + plan->row_bytes / 2, sizeof position);
    assert(position[1] == 1 && position[2] == -9);
    free(rows);

    OK(heliodon_lamp_planner_plan(planner, &input, &plan));
    assert(plan->static_count + plan->entity_count + plan->restore_count == 0);
    walker.revision++;
    OK(heliodon_lamp_planner_plan(planner, &input, &plan));
    assert(plan->static_count == 0 && plan->restore_count > 0);
    OK(heliodon_lamp_planner_invalidate(planner, &under));
    OK(heliodon_lamp_planner_plan(planner, &input, &plan));
    assert(plan->static_count == 1);
    heliodon_lamp_planner_destroy(planner);
    return 0;
}

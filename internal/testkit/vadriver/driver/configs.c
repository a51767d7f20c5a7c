// What the stand-in says that it can do.
#include "standin.h"

#include <string.h>

static const VAProfile profiles[] = {VAProfileH264ConstrainedBaseline,
                                     VAProfileH264Main,
                                     VAProfileH264High,
                                     VAProfileHEVCMain,
                                     VAProfileHEVCMain10,
                                     VAProfileAV1Profile0};

static VAStatus query_profiles(VADriverContextP driver, VAProfile *list, int *count) {
    memcpy(list, profiles, sizeof profiles);
    *count = setting("VA_STANDIN_PROFILES", sizeof profiles / sizeof *profiles);
    return VA_STATUS_SUCCESS;
}

static VAStatus query_entrypoints(VADriverContextP driver, VAProfile profile, VAEntrypoint *list,
                                  int *count) {
    list[0] = VAEntrypointVLD, list[1] = VAEntrypointEncSlice, *count = 2;
    return VA_STATUS_SUCCESS;
}

static uint32_t attribute_value(VAConfigAttribType type) {
    switch (type) {
    case VAConfigAttribRTFormat:
        return VA_RT_FORMAT_YUV420 | VA_RT_FORMAT_YUV420_10;
    case VAConfigAttribRateControl:
        return setting("VA_STANDIN_RATE_CONTROLS",
                       VA_RC_CQP | VA_RC_CBR | VA_RC_VBR | VA_RC_ICQ | VA_RC_QVBR);
    case VAConfigAttribEncPackedHeaders:
        return VA_ENC_PACKED_HEADER_SEQUENCE | VA_ENC_PACKED_HEADER_PICTURE | VA_ENC_PACKED_HEADER_SLICE |
               VA_ENC_PACKED_HEADER_MISC;
    case VAConfigAttribEncMaxRefFrames:
        return 1 << 16 | 1;
    case VAConfigAttribEncQualityRange:
        return 7;
    case VAConfigAttribEncAV1:
    case VAConfigAttribEncAV1Ext1:
        return 0;
    case VAConfigAttribEncAV1Ext2:
        return (VAConfigAttribValEncAV1Ext2){.bits = {.obu_size_bytes_minus1 = 3, .tx_mode_support = 4}}
            .value;
    default:
        return VA_ATTRIB_NOT_SUPPORTED;
    }
}

static VAStatus get_attributes(VADriverContextP driver, VAProfile profile, VAEntrypoint entrypoint,
                               VAConfigAttrib *list, int count) {
    for (int i = 0; i < count; i++)
        list[i].value = attribute_value(list[i].type);
    return VA_STATUS_SUCCESS;
}

static VAStatus create_config(VADriverContextP driver, VAProfile profile, VAEntrypoint entrypoint,
                              VAConfigAttrib *list, int count, VAConfigID *id) {
    Object *config = create(CONFIG, 0, id);
    config->profile = profile, config->entrypoint = entrypoint;
    for (int i = 0; i < count; i++)
        if (list[i].type == VAConfigAttribRateControl)
            report("encoder", "\"Profile\": %d, \"RateControl\": %u", profile, list[i].value);
    return VA_STATUS_SUCCESS;
}

static VAStatus destroy_config(VADriverContextP driver, VAConfigID id) {
    return destroy(id, CONFIG);
}

static VAStatus query_surface_attributes(VADriverContextP driver, VAConfigID config, VASurfaceAttrib *list,
                                         unsigned *count) {
    const uint32_t formats[] = {VA_FOURCC_NV12, VA_FOURCC_P010};
    *count = sizeof formats / sizeof *formats;
    for (unsigned i = 0; list && i < *count; i++)
        list[i] = (VASurfaceAttrib){VASurfaceAttribPixelFormat,
                                    VA_SURFACE_ATTRIB_GETTABLE,
                                    {VAGenericValueTypeInteger, {.i = formats[i]}}};
    return VA_STATUS_SUCCESS;
}

void add_configs(struct VADriverVTable *table) {
    table->vaQueryConfigProfiles = query_profiles;
    table->vaQueryConfigEntrypoints = query_entrypoints;
    table->vaGetConfigAttributes = get_attributes;
    table->vaCreateConfig = create_config;
    table->vaDestroyConfig = destroy_config;
    table->vaQuerySurfaceAttributes = query_surface_attributes;
}

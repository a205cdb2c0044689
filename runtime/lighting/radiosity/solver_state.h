/* The inside of the solver, which its parts share. */
#ifndef SGI_LIGHTING_RADIOSITY_SOLVER_STATE_H
#define SGI_LIGHTING_RADIOSITY_SOLVER_STATE_H

#include "lighting/radiosity/coarse_cuts.h"
#include "lighting/radiosity/kernels.h"
#include "lighting/radiosity/solver.h"
#include "lighting/visibility/reach.h"

/* What is out of date in a system. Each kind of work may cause the next. */
enum {
    SGI_STALE_LIGHTS = 1,  /* some light must be evaluated here again */
    SGI_STALE_SUM = 2,     /* the sum of direct light */
    SGI_STALE_SURFELS = 4, /* the radiance of surfels and clusters */
    SGI_STALE_GATHER = 8,  /* gather points and probes */
    SGI_STALE_TEXELS = 16,
    SGI_STALE_SUDDEN = 32,     /* with any input: a light or a colour has jumped here */
    SGI_STALE_WHOLE = 64,      /* with SGI_STALE_GATHER: it sees such a system */
    SGI_STALE_ESTIMATES = 128, /* some of its blocks or probes wait for a full gather */
    SGI_STALE_INPUT = SGI_STALE_LIGHTS | SGI_STALE_SUM | SGI_STALE_SURFELS
};

/* The bodies' light in a system. See body_light.c. */
typedef struct sgi_body_turns {
    bool changed, has_light;
    uint8_t period, clock, steps_left;
    uint32_t busy_until; /* the step before which a change is one more of a series */
    uint32_t work;       /* of all its runs */
} sgi_body_turns;

typedef struct sgi_system_state {
    uint32_t stale;
    bool put_off;      /* out of the focus's sight, and not its turn */
    bool chosen;       /* may be worked on in this step */
    uint32_t waits;    /* steps that the budget has put it off */
    uint32_t packets;  /* a measure of its cost */
    float drift;       /* relative change of its gather points that has not been fed back yet */
    sgi_region region; /* around its surfels */
    sgi_body_turns bodies;
    bool has_estimates; /* after its gather; see gathering.c */
    bool is_following;  /* it gathered in the last step */
} sgi_system_state;

enum { SGI_LONGEST_PERIOD = 32 }; /* steps between two full gathers */

/* A colour that changes by this share in one step is not followed, but gathered in full. */
#define SGI_SUDDEN_CHANGE 0.25f

static inline bool sgi_is_sudden(const float before[3], const float now[3])
{
    return glms_vec3_max(glms_vec3_abs(glms_vec3_sub(sgi_v3(now), sgi_v3(before)))) >
           SGI_SUDDEN_CHANGE * glms_vec3_max(sgi_v3(before));
}

/* A block or a probe. */
typedef struct sgi_receiver {
    sgi_rgb coarse; /* what its coarse cut last gave */
    float light;    /* as in sgi_gathered, at its last full gather */
    uint8_t period; /* steps between those, a power of two; 0 while it waits for one out of turn */
    bool glides;
    bool is_estimate; /* it has been scaled since, or glides */
} sgi_receiver;

/* See gathering.c. */
typedef struct sgi_gathering {
    sgi_coarse_cuts coarse;
    sgi_receiver *receivers;
    sgi_rgb *point_glides; /* what each step adds */
    sgi_sh *probe_glides;
    bool in_full; /* in this step */
} sgi_gathering;

/* Which systems each system reads. The sky counts as one more, after the last. */
typedef struct sgi_system_graph {
    uint64_t *bits;
    uint32_t words; /* in a set of systems */
} sgi_system_graph;

/* A light in one system. */
typedef struct sgi_light_part {
    uint32_t first_page;   /* of its chain in the pool, or SGI_NONE */
    uint32_t first_former; /* while the light fades: where the pages of its former shot start */
    bool stale;            /* it may light the system, and the pages do not say how */
    bool lit;              /* it has a share in the system's sum */
    bool dirty, changed;   /* some group's shadows must be cast again; that made a difference */
    uint32_t next_dirty;   /* links the dirty systems while shadows are cast */
} sgi_light_part;

enum { SGI_MOVED_SPHERES = 8 };

/* How a costly light has been moving. See slow_shots.c. */
typedef struct sgi_light_motion {
    sgi_unit_light last; /* as the world had it in the last step */
    float speed;         /* a step, as in sgi_light_distance */
    vec3s turn;          /* of its direction, a step */
} sgi_light_motion;

typedef struct sgi_light_state {
    sgi_unit_light lamp;
    float color[3];
    bool shines;
    bool evaluated; /* in this step */
    /* Revisions: of `lamp`, and the last that was seen. They differ while the light lags. */
    uint64_t placement, seen_placement;
    uint32_t moving_until; /* the step before which a move is one more of a series */
    float kept;            /* the share of its cached result that its next shot keeps */
    float former;          /* the share of its former shot in what it shows */
    sgi_light_motion motion;
    uint32_t work;           /* the cost of its latest shot, but for a sun's last */
    sgi_light_part *parts;   /* one a system; NULL unless the light is realtime */
    uint32_t measured_pages; /* where it was added */
    uint32_t wanted_pages;   /* where it is; 0 until it has been shot there */
    /* Spheres around where bodies were and are, since its shadows were last cast. A count past the
     * array's size means that any shadow may have changed. */
    sgi_float4 moved[SGI_MOVED_SPHERES];
    uint32_t moved_count;
    uint32_t shadow_triangles; /* the cost of the last casting */
} sgi_light_state;

/* A light that is shot over several steps. */
typedef struct sgi_slow_shot {
    uint32_t light; /* or SGI_NONE */
    bool done;
    uint32_t work; /* for this step */
    uint64_t placement;
} sgi_slow_shot;

/* Where a body was when the solver last looked, and before that. */
typedef struct sgi_caster {
    sgi_region now, before;
    bool blocks, blocked;
} sgi_caster;

/* In units of sgi_flux_map's `work`, about a millisecond. A light that costs more is costly. */
enum { SGI_LIGHT_WORK = 1 << 14 };

/* See boost.c. */
typedef struct sgi_boost {
    float gain;
    bool is_current; /* `direct` and `probes` are of the present sky and emission */
    sgi_slot_light *slots;
    sgi_rgb *nodes;
    sgi_received *direct, *boosted;
    sgi_sh *probes;
} sgi_boost;

/* See sources.c. */
typedef struct sgi_source_light {
    float *light;                 /* one a gather point: the luminance that takes the source gain */
    sgi_rgb *nodes;               /* D, r D and r^2 D; NULL if the level has no source gain */
    SGI_ARRAY(uint32_t) emitters; /* the surfels that emitted in the bake */
    SGI_ARRAY(uint32_t) packets;  /* those with a link to a source, block by block */
    uint32_t *first_packets;      /* one a block and one more: into those */
    uint64_t revision, *gathered; /* of `nodes`, and of each block's `light` */
    float gain;                   /* of all sources alike, since `nodes` were set */
    uint64_t *dimmed;             /* the revision of each system's gated nodes */
} sgi_source_light;

/* See body_light.c. */
typedef struct sgi_body_light {
    struct sgi_body_lighter *lighter; /* NULL until there is a body */
    /* One a group: as last gathered, on the way there, and that with the direct light. */
    sgi_group_light *latest, *shown, *sum;
    uint8_t period; /* that this step's work calls for */
} sgi_body_light;

typedef enum sgi_solver_stage {
    SGI_STAGE_LIGHTS,
    SGI_STAGE_CLUSTERS,
    SGI_STAGE_GATHER,
    SGI_STAGE_TEXELS,
    SGI_STAGES
} sgi_solver_stage;

typedef struct sgi_ranked_system {
    float urgency;
    uint32_t system;
} sgi_ranked_system;

struct sgi_solver {
    const sgi_world *world;
    sgi_heap *heap;
    sgi_jobs *jobs;
    const sgi_transport *transport;
    const sgi_body_map_kernels *body_map;
    const sgi_surfel_kernels *surfels;
    const sgi_gather_kernels *gather;
    sgi_sh *probes;    /* of the step in work */
    sgi_texel *texels; /* while they are written */
    sgi_solver_budget budget;
    uint64_t seen; /* the world's revision at the last step */
    uint32_t steps;
    sgi_boost boost;
    sgi_source_light sources;
    sgi_body_light body_light;

    sgi_system_state *systems;
    sgi_system_graph sees;    /* through links */
    sgi_system_graph borders; /* through fed-back light and the taps of texels */
    uint64_t *marked;         /* scratch: a set of systems */
    uint32_t *queue, queued;  /* the systems of the stage in work */
    sgi_ranked_system *ranking;
    struct sgi_flood *flood; /* its own, since the world is read-only here */
    double seconds_per_packet;
    double stage_seconds[SGI_STAGES]; /* of the last step */

    SGI_ARRAY(sgi_light_state) lights;
    SGI_ARRAY(uint32_t) due_lights; /* of the stage in work; has room for all */
    sgi_shooting shooting;
    sgi_slow_shot slow_shots[SGI_SLOW_SHOTS];
    uint32_t next_quick_turn, next_slow_turn;
    sgi_page_pool pool;
    uint32_t level_pages; /* what a light that lit every surfel would fill */

    SGI_ARRAY(sgi_caster) casters; /* one a body */
    sgi_body_map *body_maps;       /* one a worker */
    uint32_t next_shadow_turn;

    sgi_slot_light *slots;
    sgi_group_light *direct;
    sgi_rgb *nodes;
    sgi_rgb *sky_image;      /* the mean of the image in each cell */
    uint64_t sky_image_seen; /* the revision that it is of */
    sgi_received *received;  /* and one more, which stays black */
    float *open_shares;      /* one a gated node */
    sgi_gathering gathering;
    uint32_t last_change; /* the step in which the world last changed */
};

/* ---- systems.c ---- */

bool sgi_systems_create(sgi_solver *solver);
/* Decides which systems this step may work on. */
void sgi_systems_choose(sgi_solver *solver);
/* Queues the chosen systems that have any of these flags. */
void sgi_systems_queue(sgi_solver *solver, uint32_t stale);
void sgi_systems_flag_all(sgi_solver *solver, uint32_t stale);
void sgi_systems_mark(sgi_solver *solver, uint32_t system);
/* Flags each system that reads a marked one, and clears the marks. */
void sgi_systems_spread(sgi_solver *solver, const sgi_system_graph *graph, uint32_t stale);

/* ---- gathering.c ---- */

bool sgi_gathering_create(sgi_solver *solver);
/* Each system may be on its own thread. */
void sgi_system_gather(const sgi_solver *solver, uint32_t system);

/* ---- lights.c ---- */

bool sgi_lights_create(sgi_solver *solver);
/* Flags the systems that a changed light or a moved body concerns. */
void sgi_lights_notice(sgi_solver *solver);

/* ---- moving_lights.c ---- */

/* Takes a light to where the world has it, to be shot in this step. */
void sgi_light_catch_up(sgi_solver *solver, uint32_t light, bool is_last);
/* Whether a light has yet to get its last shot. */
bool sgi_light_is_behind(const sgi_light_state *state);
/* Does this step's share of the work for the lights that lag. */
void sgi_lights_follow(sgi_solver *solver);
/* How far apart two states of a light are, from 0 to 1, at which they have little in common. */
float sgi_light_distance(const sgi_solver *solver, const sgi_unit_light *from,
                         const sgi_unit_light *to);
/* The light as the world has it, for its next shot. */
sgi_unit_light sgi_light_next_lamp(const sgi_solver *solver, uint32_t light, bool is_last);
/* Its next result is of this lamp, and keeps less of the last the further that was, within `reach`.
 */
void sgi_light_move_lamp(const sgi_solver *solver, sgi_light_state *state,
                         const sgi_unit_light *lamp, float reach);
bool sgi_light_rests(const sgi_solver *solver, const sgi_light_state *state);

typedef enum sgi_light_need { SGI_NO_SHOT, SGI_QUICK_SHOT, SGI_SLOW_SHOT } sgi_light_need;

/* Whether a light is to be shot again, and if so whether that takes several steps. */
sgi_light_need sgi_light_need_of(const sgi_solver *solver, const sgi_light_state *state);

/* ---- slow_shots.c ---- */

/* Ends what is under way for a light that is shot at once. */
void sgi_slow_shot_cancel(sgi_solver *solver, uint32_t light);
void sgi_slow_shots_advance(sgi_solver *solver);

/* ---- direct.c ---- */

/* Replaces a light's stale parts by its shot, without the bodies' shadows. If it `fades` and
 * there is room, their pages stay as its former shot. */
void sgi_direct_store(sgi_solver *solver, sgi_light_state *state, sgi_shooter *shooter, bool fades);
/* Takes some of the former shot's share away, and with the last of it its pages. */
void sgi_direct_fade(sgi_solver *solver, sgi_light_state *state, float share);

/* Brings the direct light of the chosen systems up to date. Gives how many lights it evaluated. */
uint32_t sgi_direct_update(sgi_solver *solver);

/* ---- body_shadows.c ---- */

bool sgi_body_shadows_create(sgi_solver *solver);
/* Follows the bodies that changed. */
void sgi_casters_notice(sgi_solver *solver);
/* Notes those that a light reaches or reached. True if there are any. */
bool sgi_body_shadows_notice(sgi_solver *solver, uint32_t light);
/* Makes dirty the surfels that the noted bodies may shadow, and forgets the bodies. */
void sgi_body_shadows_mark(sgi_solver *solver, uint32_t light);
/* Casts all bodies' shadows on a light's dirty surfels. Each light may be on its own thread. */
void sgi_body_shadows_cast(sgi_solver *solver, uint32_t light, sgi_body_map *map);

/* ---- body_light.c ---- */

/* Flags the systems in which the bodies' light has changed. */
void sgi_body_light_notice(sgi_solver *solver);
/* The direct light of a system's groups, with that of the bodies. Each may be on its own thread. */
const sgi_group_light *sgi_body_light_add(const sgi_solver *solver, uint32_t system);

/* ---- boost.c ---- */

bool sgi_boost_create(sgi_solver *solver);
/* `sources_changed`: the sky, an emission or a door has. */
void sgi_boost_notice(sgi_solver *solver, bool sources_changed);
/* After a system's gather. */
void sgi_boost_apply(const sgi_solver *solver, const sgi_system *system);

/* ---- gated_nodes.c ---- */

bool sgi_gated_nodes_create(sgi_solver *solver);
/* Flags the systems that look through a door that has moved. True if any door has. */
bool sgi_gated_nodes_notice(sgi_solver *solver);
/* Sets a system's gated nodes from the others, before it gathers. */
void sgi_gated_nodes_dim(const sgi_solver *solver, uint32_t system, sgi_rgb *nodes);

/* ---- sources.c ---- */

bool sgi_sources_create(sgi_solver *solver);
/* After the sky's cells and the slots have been brought up to date. */
void sgi_sources_notice(sgi_solver *solver, bool new_sky, bool new_colors, bool new_doors);
/* Before a system gathers. */
void sgi_sources_dim(const sgi_solver *solver, uint32_t system);
/* After a block's full gather. */
void sgi_sources_gather(const sgi_solver *solver, uint32_t block);

/* ---- sky.c ---- */

/* Sets the mean of an image in each of the sky's cells. */
void sgi_sky_image_average(const sgi_sky *sky, const struct sgi_coarse_sky *image, sgi_rgb *cells);
/* Black unless the sky is realtime. */
vec3s sgi_sky_cell_radiance(const sgi_sky *sky, const sgi_rgb *image_cells, uint32_t cell);
/* Sets the radiance of the sky's cells. */
void sgi_sky_cells_update(sgi_solver *solver);

static inline void sgi_average_clusters(const sgi_transport *transport, sgi_range clusters,
                                        sgi_rgb *nodes)
{
    enum { CLUSTERS_AHEAD = 128 };
    const sgi_cluster *cluster = transport->clusters.at + clusters.first;
    sgi_rgb *averages = nodes + sgi_cluster_node(transport, clusters.first);
    for (uint32_t i = 0; i < clusters.count; i++) {
        __builtin_prefetch(&cluster[SGI_MIN(i + CLUSTERS_AHEAD, clusters.count)]);
        __builtin_prefetch(&averages[SGI_MIN(i + CLUSTERS_AHEAD, clusters.count)]);
        sgi_rgb first = nodes[cluster[i].first];
        averages[i] = first + (nodes[cluster[i].second] - first) * cluster[i].share;
    }
}

#endif

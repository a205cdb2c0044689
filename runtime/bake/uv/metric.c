#include "bake/uv/metric.h"

/* The first fundamental form of a triangle: the products of its two edges. */
typedef struct form {
    double uu, uv, vv;
} form;

sgi_metric sgi_metric_of(const sgi_level *level, uint32_t renderer, float texels_per_metre)
{
    const float *world = level->instances.at[renderer].world;
    double density2 = (double)texels_per_metre * texels_per_metre;
    sgi_metric metric = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                metric.g[i][j] += density2 * world[4 * i + k] * world[4 * j + k];
    return metric;
}

void sgi_metric_add(sgi_metric *sum, const sgi_metric *metric, double weight)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum->g[i][j] += metric->g[i][j] * weight;
}

double sgi_metric_trace(const sgi_metric *metric)
{
    return metric->g[0][0] + metric->g[1][1] + metric->g[2][2];
}

bool sgi_metric_agrees(const sgi_metric *a, const sgi_metric *b, double tolerance)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            if (fabs(a->g[i][j] - b->g[i][j]) > 2.0 * tolerance * sqrt(a->g[i][i] * a->g[j][j]))
                return false;
    return true;
}

/* Cholesky's factor. An axis that the metric flattens gives a row of zeros. */
mat3s sgi_metric_transform(const sgi_metric *metric)
{
    double factor[3][3] = {{0}};
    mat3s transform = GLMS_MAT3_ZERO_INIT;
    for (int row = 0; row < 3; row++) {
        for (int column = row; column < 3; column++) {
            double rest = metric->g[row][column];
            for (int k = 0; k < row; k++)
                rest -= factor[k][row] * factor[k][column];
            if (column == row)
                factor[row][row] = rest > 1e-12 * metric->g[row][row] ? sqrt(rest) : 0.0;
            else if (factor[row][row] > 0.0)
                factor[row][column] = rest / factor[row][row];
            transform.raw[column][row] = (float)factor[row][column];
        }
    }
    return transform;
}

static form form_of(const sgi_metric *metric, const sgi_float3 *positions, sgi_triangle triangle)
{
    double u[3], v[3];
    for (int i = 0; i < 3; i++) {
        u[i] = (double)positions[triangle.v[1]].v[i] - positions[triangle.v[0]].v[i];
        v[i] = (double)positions[triangle.v[2]].v[i] - positions[triangle.v[0]].v[i];
    }
    form result = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            result.uu += u[i] * metric->g[i][j] * u[j];
            result.uv += u[i] * metric->g[i][j] * v[j];
            result.vv += v[i] * metric->g[i][j] * v[j];
        }
    }
    return result;
}

/* The square of twice the area; 0 where rounding is all that is left. */
static double determinant(form f)
{
    double value = f.uu * f.vv - f.uv * f.uv;
    return value > 1e-13 * f.uu * f.vv ? value : 0.0;
}

double sgi_metric_area(const sgi_metric *metric, const sgi_geometry *geometry,
                       const sgi_mesh_record *mesh, const uint8_t *octaves)
{
    const sgi_float3 *positions = geometry->positions.at + mesh->positions;
    const sgi_triangle *triangles = geometry->triangles.at + mesh->triangles.first;
    double area = 0.0;
    for (uint32_t t = 0; t < mesh->triangles.count; t++)
        area += ldexp(0.5 * sqrt(determinant(form_of(metric, positions, triangles[t]))),
                      octaves ? -2 * octaves[t] : 0);
    return area;
}

double sgi_metric_stretch(const sgi_metric *metric, const sgi_metric *shape,
                          const sgi_geometry *geometry, const sgi_mesh_record *mesh)
{
    const sgi_float3 *positions = geometry->positions.at + mesh->positions;
    const sgi_triangle *triangles = geometry->triangles.at + mesh->triangles.first;
    double sum = 0.0, weights = 0.0;
    for (uint32_t t = 0; t < mesh->triangles.count; t++) {
        form from = form_of(shape, positions, triangles[t]);
        form to = form_of(metric, positions, triangles[t]);
        double before = determinant(from), after = determinant(to);
        if (before <= 0.0)
            continue;
        /* The larger eigenvalue of inverse(from) * to. */
        double mean = 0.5 * (from.vv * to.uu - 2.0 * from.uv * to.uv + from.uu * to.vv) / before;
        sum += sqrt(after) * (mean + sqrt(fmax(mean * mean - after / before, 0.0)));
        weights += sqrt(after);
    }
    return weights > 0.0 ? sqrt(sum / weights) : 0.0;
}

// glTF's metallic-roughness reflectance, as in shaders_c/brdf.h.
struct Reflectance {
    vec3 diffuse, f0;
    float f90, alpha2, n_dot_v;
};

Reflectance reflectance_of(Surface s)
{
    float dielectric = 1.0 - s.metallic, roughness = max(s.roughness, 0.06);
    float alpha = roughness * roughness;
    return Reflectance(s.base_color * (dielectric / PI),
                       dielectric * 0.04 * specular_factor + s.base_color * s.metallic,
                       s.metallic + dielectric * specular_factor, alpha * alpha,
                       max(dot(s.normal, s.view), 1e-3));
}

float pow5(float x)
{
    return (x * x) * (x * x) * x;
}

float smith_lambda(float cosine, float alpha2)
{
    return sqrt(alpha2 + (1.0 - alpha2) * cosine * cosine);
}

// Lambert, and GGX with Smith's height-correlated visibility and Schlick's Fresnel term.
vec3 brdf(Reflectance r, Surface s, vec3 light, float n_dot_l)
{
    vec3 middle = s.view + light;
    float length2 = dot(middle, middle) + 1e-12, per_length = inversesqrt(length2);
    float n_dot_h = dot(s.normal, middle) * per_length, v_dot_h = 0.5 * length2 * per_length;
    float slope = max(1.0 - n_dot_h * n_dot_h, 0.0) + n_dot_h * n_dot_h * r.alpha2;
    float smith = 2.0 * (n_dot_l * smith_lambda(r.n_dot_v, r.alpha2) +
                         r.n_dot_v * smith_lambda(n_dot_l, r.alpha2));
    vec3 fresnel = mix(r.f0, vec3(r.f90), pow5(1.0 - v_dot_h));
    return r.diffuse + fresnel * (r.alpha2 / (PI * slope * slope * smith));
}

// The share of even surrounding light that the specular lobe reflects, after Karis (2014).
vec3 specular_albedo(Reflectance r, float roughness)
{
    float gloss = 1.0 - roughness;
    float grazing = min(gloss * gloss, pow5(1.0 - r.n_dot_v)) * gloss + 0.0425 - 0.0275 * roughness;
    float scale = 1.04 * (1.0 - grazing) - 0.572 * roughness;
    return r.f0 * scale + r.f90 * max(1.04 * grazing + 0.022 * roughness - 0.04, 0.0);
}

// Where the specular lobe points. Not of unit length.
vec3 specular_direction(Surface s)
{
    return mix(reflect(-s.view, s.normal), s.normal, s.roughness * s.roughness);
}

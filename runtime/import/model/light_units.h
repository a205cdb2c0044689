/* What the intensities of a model's lights mean. The names are Blender's lighting modes. */
#ifndef SGI_IMPORT_MODEL_LIGHT_UNITS_H
#define SGI_IMPORT_MODEL_LIGHT_UNITS_H

#include "base/maths.h"

typedef enum sgi_light_units {
    SGI_UNITS_UNSTATED, /* as unitless */
    SGI_UNITS_STANDARD, /* candela and lux, beside emission in watts */
    SGI_UNITS_UNITLESS, /* the units of the emission */
    SGI_UNITS_RAW       /* a lamp's watts, into the whole sphere */
} sgi_light_units;

#define SGI_LIGHT_UNITS_WORDS "", "standard", "unitless", "raw"

/* The intensity that 1 in those units stands for. */
static inline double sgi_light_unit(sgi_light_units units, bool is_directional)
{
    const double lumens_per_watt = 683;
    return units == SGI_UNITS_STANDARD                 ? 1 / lumens_per_watt
           : units == SGI_UNITS_RAW && !is_directional ? 1 / (4 * GLM_PI)
                                                       : 1;
}

#endif

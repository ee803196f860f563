include: [generators.yaml]
random: sqload
phases: [{name: measure, together: [key, short, long]}]

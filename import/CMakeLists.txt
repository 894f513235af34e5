boltprof_program(import)

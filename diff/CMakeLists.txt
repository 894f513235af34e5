boltprof_program(diff)

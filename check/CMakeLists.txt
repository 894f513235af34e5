boltprof_program(check)

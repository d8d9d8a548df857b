simulator_sources = files('fiber.cpp', 'world.cpp')

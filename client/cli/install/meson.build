# The programs find these folders from their own place: see config/base/paths.cpp.
foreach kind : ['machines', 'studies', 'wait-events']
  install_subdir(meson.project_source_root() / 'config' / kind, install_dir: 'share/shmlab')
endforeach

install_subdir(meson.project_source_root() / 'docs', install_dir: 'share/doc/shmlab')
install_data(meson.project_source_root() / 'LICENSE', install_dir: 'share/doc/shmlab')

foreach program : ['shmlab', 'shmlabd']
  custom_target(output: program + '.1', command: [shmlab, '--manual', program], capture: true,
                install: true, install_dir: get_option('mandir') / 'man1')
  install_data('shmlab.bash', rename: program, install_dir: 'share/bash-completion/completions')
endforeach
install_data('_shmlab', install_dir: 'share/zsh/site-functions')

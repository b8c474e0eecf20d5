sources += files(
  'article.c',
  'document.c',
  'findings.c',
  'graph.c',
  'ink.c',
  'labels.c',
  'layout.c',
  'markup.c',
  'pictures.c',
  'pools.c',
  'report.c',
  'states.c',
  'threads.c',
)

sources += custom_target('html-assets',
  input: ['embed.py', 'page.css', 'page.js'],
  output: 'assets.c',
  command: [find_program('python3', native: true), '@INPUT0@', '@OUTPUT@', '@INPUT1@', '@INPUT2@'],
)

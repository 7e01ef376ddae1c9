# `jekyll build` for each project, in a fork of its own.
require "jekyll"
require "jekyll-redirect-from"
require "kramdown-parser-gfm"

$stdout.sync = true
ARGV.each do |project|
  child = fork do
    Dir.chdir("#{project}/docs")
    Jekyll.logger.log_level = :warn
    settings = { "destination" => "#{project}-output", "disable_disk_cache" => true }
    Jekyll::Site.new(Jekyll.configuration(settings)).process
  rescue StandardError => error
    abort error.message
  end
  exit 1 unless Process.wait2(child).last.success?
  puts "=== built"
end

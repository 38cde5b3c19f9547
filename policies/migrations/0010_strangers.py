from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('policies', '0009_mcp_reviews'),
    ]

    operations = [
        migrations.AddField(
            model_name='asksettings',
            name='all_strangers_daily',
            field=models.PositiveIntegerField(default=200, help_text='With 0, strangers never reach the model.', verbose_name='uses by all strangers a day'),
        ),
        migrations.AddField(
            model_name='asksettings',
            name='stranger_daily',
            field=models.PositiveIntegerField(default=10, verbose_name='uses a stranger a day'),
        ),
        migrations.AddField(
            model_name='asksettings',
            name='stranger_network_daily',
            field=models.PositiveIntegerField(default=40, help_text="An office's visitors may all share one.", verbose_name='uses a network address a day'),
        ),
        migrations.AddField(
            model_name='historicalasksettings',
            name='all_strangers_daily',
            field=models.PositiveIntegerField(default=200, help_text='With 0, strangers never reach the model.', verbose_name='uses by all strangers a day'),
        ),
        migrations.AddField(
            model_name='historicalasksettings',
            name='stranger_daily',
            field=models.PositiveIntegerField(default=10, verbose_name='uses a stranger a day'),
        ),
        migrations.AddField(
            model_name='historicalasksettings',
            name='stranger_network_daily',
            field=models.PositiveIntegerField(default=40, help_text="An office's visitors may all share one.", verbose_name='uses a network address a day'),
        ),
    ]
